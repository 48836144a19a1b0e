// The result of routing.
#pragma once

#include "fabric/tables.h"
#include "routing/cdg/channel_dependency_graph.h"
#include "routing/cdg/escape_tree.h"
#include "routing/paths/link_loads.h"

namespace osmlash {

// Why a set of forwarding tables cannot deadlock. SLs, VLs and multicast trees follow from it.
struct Layering {
  LayerScheme scheme;
  PairLayers pair_layers;
  std::vector<EscapeTree> escape_trees;  // per layer
};

// What a repair would otherwise have to work out again. It may be left empty.
struct RepairState {
  std::vector<LinkRanks> ranks;  // per layer
  TurnLayers dependencies;
  LoadCounts loads;
};

struct Routing {
  ForwardingTables forwarding;
  Layering layering;
  RepairState repair_state;
  double stretch = 1;  // mean length of host-to-host paths over the shortest possible
};

}  // namespace osmlash
