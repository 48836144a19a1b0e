#pragma once

#include "engine/plan.h"

namespace osmlash {

// Routes, and derives the SLs, SL2VL tables and multicast trees. Nothing is checked yet. A repair
// needs the baseline, and adoption the tables in force; it throws NotAdoptable.
Plan solve(const RoutedFabric& seen, const PlanRequest& request, Method method, const Past& past);

// One for each layer's SLs, which every endpoint has joined.
std::vector<MulticastTree> multicast_trees(const SwitchGraph& graph, const LaneMap& lanes,
                                           std::span<const EscapeTree> escape_trees);

// What a check of the plan's tables must assume.
Traffic traffic_of(const PlannedTables& plan);

}  // namespace osmlash
