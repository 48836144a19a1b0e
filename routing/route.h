// Deadlock-free routing for any cabling. It does no I/O, and its result depends only on the graph
// and the request: not on the order of discovery, the LIDs' values or the number of threads.
#pragma once

#include "base/options.h"
#include "fabric/demand.h"
#include "routing/passes/routing.h"

namespace osmlash {

struct RoutingRequest {
  unsigned vls = 1;
  Clients clients = Clients::AnySl;
  unsigned threads = 1;
  // For a fat tree: every host once, in the order in which jobs number them, and the top switches
  // if the operator names them.
  std::span<const Endpoint> ranks{};
  std::span<const SwitchId> roots{};
  const EscapeTree* escape_tree = nullptr;  // the first layer's, if it is to be kept
  // Of all hosts as one job. A fat tree's busiest links are relieved for it.
  const Demand* demand = nullptr;
};

Routing route(const SwitchGraph& graph, const RoutingRequest& request);

// Every route along the escape tree, on one VL: slow for the fabric, but too simple to go wrong.
Routing route_along_escape_tree(const SwitchGraph& graph);

}  // namespace osmlash
