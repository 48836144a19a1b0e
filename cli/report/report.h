// What route, verify and compare found, and the forms in which they give it.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/assessment.h"
#include "analysis/change.h"
#include "analysis/failures.h"
#include "analysis/job_gains.h"
#include "analysis/weakest.h"
#include "maintenance/drains.h"

namespace osmlash {

// One of the routings that a report shows side by side.
struct Side {
  std::string_view title;
  const Assessment* routing;
};

struct Report {
  Report(std::string_view verb, std::string origin, const Assessment& judged)
      : command(verb), source(std::move(origin)), routing(judged) {}

  std::string_view command;
  std::string source;
  const Assessment& routing;           // the one that the verdict is about
  const Assessment* before = nullptr;  // before failures and drains, or the first of two dumps
  std::string before_source;           // of that dump
  const Assessment* ours = nullptr;    // compare
  bool adopts_tables = false;          // the plugin would keep their host routes until a rebalance
  std::vector<Failure> failures;       // in the fabric before them
  std::optional<std::vector<Drain>> drains;
  std::optional<Change> change;  // from the first side to the second
  std::optional<WeakestCables> weakest;
  std::optional<JobGains> jobs;  // from the tables in force, or ours without --jobs

  std::size_t faulty_drains() const {
    return drains ? static_cast<std::size_t>(std::ranges::count_if(*drains, &Drain::is_faulty)) : 0;
  }
  bool sound() const { return routing.sound() && faulty_drains() == 0; }
  bool is_of_two_dumps() const { return !before_source.empty(); }
  // The plan that the first side changes into, if there is one.
  const Plan* goal() const { return sides().size() > 1 ? sides().back().routing->plan : nullptr; }
  std::vector<Side> sides() const {
    if (before != nullptr) return {{"Before", before}, {"After", &routing}};
    if (ours != nullptr) return {{"In force", &routing}, {"osmlash", ours}};
    return {{"", &routing}};
  }
};

struct TrafficFigure {
  std::string_view key;  // in JSON
  std::string_view title;
  FlowRate rate;
};
std::array<TrafficFigure, 4> traffic_figures(const Assessment& routing);

// "Sound: ...", "Not sound: ..." or "Hosts are sound: ...".
std::string verdict_of(const Assessment& routing);

// Whether standard output is a terminal that may be coloured.
bool wants_colour();

std::string as_text(const Report& report, bool in_colour);
std::string as_page(const Report& report);

}  // namespace osmlash
