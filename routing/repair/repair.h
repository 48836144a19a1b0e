#pragma once

#include "routing/passes/routing.h"

namespace osmlash {

// Adapts a routing to a changed graph. Pairs keep their layers, and routes move only if they broke
// or a new link serves them better.
Routing repair(const SwitchGraph& graph, const SwitchGraph& old_graph, const Routing& old);

}  // namespace osmlash
