// The result of routing.
#pragma once

#include "fabric/tables.h"
#include "routing/cdg/channel_dependency_graph.h"
#include "routing/cdg/escape_tree.h"

namespace osmlash {

// Why a set of forwarding tables cannot deadlock. SLs, VLs and multicast trees follow from it.
struct Layering {
  LayerScheme scheme;
  PairLayers pair_layers;
  std::vector<EscapeTree> escape_trees;  // per layer
};

struct Routing {
  ForwardingTables forwarding;
  Layering layering;
  ChannelOrder order;  // every dependency ascends in it, and repairs and jobs keep to it
  double stretch = 1;  // mean length of host-to-host paths over the shortest possible
  bool is_fat_tree = false;
  // The endpoints that came later, as positions in the graph's list, in order of arrival. A repair
  // serves them last, so that they move no other route.
  std::vector<std::uint32_t> added_endpoints{};
};

// With one layer, the routes to the first switch's own LID follow the escape tree, so that a subnet
// manager that takes over can read the tree from the switches. Null if that switch has no LID.
const Endpoint* escape_tree_marker(const SwitchGraph& graph);
void mark_escape_tree(const SwitchGraph& graph, Routing& routing);

}  // namespace osmlash
