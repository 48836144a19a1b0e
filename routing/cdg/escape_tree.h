// Every layer holds the turns of one spanning tree, its escape tree. Multicast groups on the
// layer's SL use parts of it, and it is the route of last resort.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "routing/cdg/acyclic_layer.h"
#include "routing/model/distances.h"
#include "routing/model/sink_tree.h"

namespace osmlash {

// For each layer, each island's switches in breadth-first order. The first order starts at a
// central switch with many hosts. On a tree that is a leaf, so that routes which go up and then
// down agree with it. Each further one starts far from the earlier starts, so that paths which one
// layer bars are open in another.
std::vector<std::vector<SwitchId>> orders_for_layers(const SwitchGraph& graph,
                                                     const Distances& distances,
                                                     const Senders& senders, unsigned count);

// Ranks under which a route ascends if it moves toward the start of the order and then away.
LinkRanks up_down_ranks(const SwitchGraph& graph, const std::vector<SwitchId>& order);

struct EscapeTree {
  IdVector<LinkId, std::uint8_t> contains;  // both directions of each cable

  bool operator==(const EscapeTree&) const = default;

  // Joins each switch to its earliest neighbour in the order.
  static EscapeTree along(const SwitchGraph& graph, const std::vector<SwitchId>& order);

  // Whether the layer takes the turn from one link to the next.
  using Admit = std::function<bool(LinkId, LinkId)>;
  using Remoteness = IdVector<SwitchId, std::uint16_t>;
  // Adds cables whose turns are admitted until every island is spanned again. Returns false if
  // those are not enough. Cables near the faults come first, as they clash with the fewest routes.
  bool reconnect(const SwitchGraph& graph, const Remoteness& from_faults, const Admit& admit);

  void root_at(const SwitchGraph& graph, SwitchId root, SinkTree& tree) const;

  // For each switch, the ports that join these endpoints, and no others, to each other.
  IdVector<SwitchId, std::vector<PortNumber>> multicast_ports(
      const SwitchGraph& graph, std::span<const Endpoint> members) const;

  template <class Visit>
  void for_each_turn(const SwitchGraph& graph, Visit visit) const {
    for (const LinkId first : contains.ids()) {
      if (contains[first] == 0) continue;
      for (const LinkId second : graph.links_from(graph.links[first].to)) {
        if (contains[second] != 0 && second != graph.links[first].reverse) visit(first, second);
      }
    }
  }
};

}  // namespace osmlash
