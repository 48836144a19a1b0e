// Finds the levels of a fat tree from its cabling alone.
#pragma once

#include <span>

#include "fabric/switch_graph.h"

namespace osmlash {

// Leaves are on level 0, and a switch that hangs below one is under 0.
using Levels = IdVector<SwitchId, int>;

// For a connected graph with hosts. Whether the result makes a tree is for the caller to judge.
Levels levels_above_leaves(const SwitchGraph& graph);
Levels levels_below_roots(const SwitchGraph& graph, std::span<const SwitchId> roots);

}  // namespace osmlash
