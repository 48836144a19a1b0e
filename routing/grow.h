#pragma once

#include "routing/route.h"

namespace osmlash {

// Adds routes for new switches, cables and hosts. Pairs of hosts keep theirs unless a new cable
// serves them better. On a fat tree the new pairs get those of a full routing, for which the
// request's ranks must start with the old hosts in the order in which they were routed.
Routing grow(const SwitchGraph& graph, const SwitchGraph& old_graph, const Routing& old,
             const RoutingRequest& request);

}  // namespace osmlash
