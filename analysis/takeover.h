// How the plugin gets from another engine's tables to its own.
#pragma once

#include "analysis/change.h"
#include "engine/plan.h"

namespace osmlash {

// What the plugin does as it starts, before it looks for routes for the jobs.
struct SwitchOver {
  bool keeps_routes = false;  // those between hosts, until a rebalance
  Change change;
  std::size_t idle_cables = 0;  // the tables do not use them, so they wait for a release
};

struct Takeover {
  SwitchOver switch_over;
  std::unique_ptr<Plan> plan;  // with the transition to it
};

// The plan that follows the switch-over.
Takeover take_over(const RoutedFabric& in_force, const PlanRequest& request);

// A full routing on all cables: by a rebalance if the switch-over keeps the routes, else at once.
Takeover take_over_and_rebalance(const RoutedFabric& in_force, const PlanRequest& request);

}  // namespace osmlash
