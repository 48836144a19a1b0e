#pragma once

#include "routing/passes/routing.h"
#include "routing/paths/link_loads.h"

namespace osmlash {

// Adapts a routing to a changed graph. Pairs keep their layers, and routes move only if they broke
// or a new link serves them better. The channel order changes only for new links, for routes that
// do not ascend in it yet, and to mend an escape tree. `old_loads` make it quicker, and
// change nothing in the result. They suit only a graph that has all the old endpoints.
Routing repair(const SwitchGraph& graph, const SwitchGraph& old_graph, const Routing& old,
               unsigned threads = 1, const LoadCounts* old_loads = nullptr);
LoadCounts count_loads(const SwitchGraph& graph, const Routing& routing, unsigned threads);

// The same for tables in which any route may be missing.
Routing complete(const Network& network, const Routing& partial);

}  // namespace osmlash
