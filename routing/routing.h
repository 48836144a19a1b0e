// Deadlock-free routing for any cabling. It does no I/O, and its result depends only on the graph:
// not on the order of discovery or on the LIDs' values.
#pragma once

#include <vector>

#include "base/options.h"
#include "fabric/tables.h"
#include "routing/backbone.h"

namespace osmlash {

// What a repair would otherwise have to work out again. It may be left empty.
struct Books {
  std::vector<LinkRanks> ranks;  // per layer
  TurnUse held;
  LoadCounts loads;
};

// Why a set of forwarding tables cannot deadlock.
struct Layering {
  LayerShape shape;
  PairLayers pair_layers;
  std::vector<Backbone> backbones;  // per layer
  Books books;
};

struct Routing {
  ForwardingTables forwarding;
  Layering layering;
  double stretch = 1;  // mean length of host-to-host paths over the shortest possible
  // Of a repair: entries that it changed, and entries toward hosts that it added.
  std::uint64_t moved_entries = 0;
  std::uint64_t added_entries = 0;
};

struct RoutingRequest {
  unsigned vls = 1;
  Clients clients = Clients::Auto;
};

Routing route(const SwitchGraph& graph, const Distances& distances, const RoutingRequest& request);

// Every route along the backbone, on one VL: slow for the fabric, but too simple to go wrong.
Routing route_along_backbone(const SwitchGraph& graph, const Distances& distances);

// Adapts a routing to a changed graph. Pairs keep their layers, and routes move only if they broke
// or a new link serves them better.
Routing repair(const SwitchGraph& graph, const Distances& distances, const SwitchGraph& old_graph,
               const ForwardingTables& old_forwarding, const Layering& old_layering);

}  // namespace osmlash
