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
#include "analysis/takeover.h"
#include "analysis/weakest.h"
#include "maintenance/drains.h"

namespace osmlash {

// One of the routings that a report shows side by side.
struct Side {
  std::string_view title;
  const Assessment* routing;
};

// What a full routing would do to a repaired one.
struct Rebalance {
  Change change;
  JobCompletion completion;
};

struct Report {
  Report(std::string_view verb, std::string origin, const Assessment& judged)
      : command(verb), source(std::move(origin)), routing(judged) {}

  std::string_view command;
  std::string source;
  const Assessment& routing;              // the one that the verdict is about
  const Assessment* before = nullptr;     // failures, drains or growth; or the first of two dumps
  std::string before_source;              // unless it is the same
  const Assessment* ours = nullptr;       // compare
  std::optional<SwitchOver> switch_over;  // likewise, also before growth
  std::vector<Failure> failures;          // in the fabric before them
  std::vector<PortRef> lost_hosts;        // to those failures, likewise
  const Assessment* before_with_lost_hosts = nullptr;  // `before` leaves their traffic out
  std::optional<std::vector<Drain>> drains;
  std::optional<Change> change;  // from the first side to the second
  std::optional<WeakestCables> weakest;
  std::optional<MeasuredJobs> usual_jobs;  // route: on the routes that they would have untold
  std::optional<Rebalance> rebalance;      // after growth
  std::optional<std::vector<CablingFinding>> differences_from_plan;

  std::size_t faulty_drains() const {
    return drains ? static_cast<std::size_t>(std::ranges::count_if(*drains, &Drain::is_faulty)) : 0;
  }
  std::size_t harmful_differences() const {
    if (!differences_from_plan) return 0;
    return static_cast<std::size_t>(
        std::ranges::count(*differences_from_plan, false, &CablingFinding::is_harmless));
  }
  bool sound() const { return routing.sound() && faulty_drains() + harmful_differences() == 0; }
  bool is_of_two_sources() const { return !before_source.empty(); }
  bool is_of_growth() const { return rebalance.has_value(); }
  bool waits_for_rebalance() const {
    return ours != nullptr && switch_over && switch_over->keeps_routes;
  }
  std::size_t side_of(const Assessment* one) const {
    return one == sides().front().routing ? 0 : 1;
  }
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
