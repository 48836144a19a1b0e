// The fabric as the hierarchy that a scheduler wants: a job is best kept within the smallest group.
#pragma once

#include <vector>

#include "fabric/switch_graph.h"

namespace osmlash {

// Each level gives every switch one switch that stands for its group. Level 0 has each switch
// alone, and the last level has a group for each island. Those between are the pods of a tree, and
// then its higher levels, or else the densely cabled groups of a dragonfly.
std::vector<IdVector<SwitchId, SwitchId>> switch_groups(const SwitchGraph& graph);

// For each server, the one leaf that stands for it: that of its first adapter, unless most of the
// servers that share its leaves have theirs on another, as when that adapter is dead or miswired.
std::vector<SwitchId> home_leaves(const SwitchGraph& graph,
                                  const std::vector<std::vector<Endpoint>>& servers);

}  // namespace osmlash
