// Moves single entries of a fat tree's routes off the links that set the pace of the whole fabric's
// ring, double binary tree and flood. All other routes keep their rhythm.
#pragma once

#include "fabric/demand.h"
#include "fabric/tables.h"
#include "routing/trees/tree_order.h"

namespace osmlash {

// `pairs` are the pairs of hosts whose route to a base LID leaves a switch by each link. No pattern
// gets slower, routes stay shortest, and entries stay as they are unless a pattern gains.
void relieve_busiest_links(const FatTree& tree, const TreeOrder& order, const Demand& demand,
                           const IdVector<LinkId, std::int32_t>& pairs,
                           ForwardingTables& forwarding);

}  // namespace osmlash
