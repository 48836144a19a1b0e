// Deadlock-free routing for any cabling. It does no I/O, and its result depends only on the graph:
// not on the order of discovery or on the LIDs' values.
#pragma once

#include "base/options.h"
#include "routing/passes/routing.h"

namespace osmlash {

struct RoutingRequest {
  unsigned vls = 1;
  Clients clients = Clients::AnySl;
};

Routing route(const SwitchGraph& graph, const RoutingRequest& request);

// Every route along the escape tree, on one VL: slow for the fabric, but too simple to go wrong.
Routing route_along_escape_tree(const SwitchGraph& graph);

}  // namespace osmlash
