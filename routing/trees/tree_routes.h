// All routes of a fat tree.
#pragma once

#include "fabric/demand.h"
#include "fabric/tables.h"
#include "routing/trees/tree_order.h"

namespace osmlash {

// `ranks` has every host once, or none for the order of the graph. `demand` is that of all hosts as
// one job, or null. The result is the same for any number of threads.
ForwardingTables route_fat_tree(const FatTree& tree, const TreeOrder& order,
                                std::span<const Endpoint> ranks, const Demand* demand,
                                unsigned threads);

}  // namespace osmlash
