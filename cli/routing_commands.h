// The work of route, verify and compare.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/limits.h"
#include "cli/command.h"
#include "cli/sources.h"
#include "engine/plan.h"

namespace osmlash {

struct RoutingArguments {
  Source source;
  std::string second_folder;  // compare: in place of the tables of osmlash
  PlanRequest request;

  std::optional<std::string> jobs;
  std::vector<std::string> failures;
  std::optional<std::string> drain;
  std::string grow;  // the planned fabric that today's grows into
  std::string plan;  // the one that today's should be
  bool weakest = false;
  std::size_t top = limits::default_weakest_cables;

  std::string out;
  std::string html;
  bool json = false;
};

Exit run_route(const RoutingArguments& arguments);
Exit run_verify(const RoutingArguments& arguments);
Exit run_compare(const RoutingArguments& arguments);

}  // namespace osmlash
