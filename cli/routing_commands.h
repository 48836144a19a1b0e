// The work of route, verify and compare.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/limits.h"
#include "cli/command.h"
#include "engine/plan.h"
#include "fabric/live/scan.h"

namespace osmlash {

struct RoutingArguments {
  std::string input;  // route: a topology file; else a folder of dumps
  bool live = false;
  ScanOptions scan;
  PlanRequest request;

  std::optional<std::string> jobs;
  std::vector<std::string> failures;
  bool weakest = false;
  std::size_t top = limits::default_weakest_cables;

  std::string node_name_map;
  std::string out;
  std::string html;
  bool json = false;
};

Exit run_route(const RoutingArguments& arguments);
Exit run_verify(const RoutingArguments& arguments);
Exit run_compare(const RoutingArguments& arguments);

}  // namespace osmlash
