// How the plugin gets from another engine's tables to its own.
#pragma once

#include "engine/plan.h"

namespace osmlash {

struct Takeover {
  std::unique_ptr<Plan> plan;              // a full routing, with the transition to it
  bool adopts_first = false;               // the routes between hosts stay until a rebalance
  std::unique_ptr<Plan> at_switch_over{};  // null unless they do
};

Takeover take_over(const RoutedFabric& in_force, const PlanRequest& request);

}  // namespace osmlash
