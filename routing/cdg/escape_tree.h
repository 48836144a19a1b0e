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

  static EscapeTree none(const SwitchGraph& graph) {
    return {IdVector<LinkId, std::uint8_t>(graph.links.size())};
  }
  void add(const SwitchGraph& graph, LinkId link) {
    contains[link] = contains[graph.links[link].reverse] = 1;
  }
  void remove(const SwitchGraph& graph, LinkId link) {
    contains[link] = contains[graph.links[link].reverse] = 0;
  }
  // Between this cable and the tree's others, in both directions.
  std::vector<Turn> turns_with(const SwitchGraph& graph, LinkId cable) const;

  // Joins each switch to its earliest neighbour in the order.
  static EscapeTree along(const SwitchGraph& graph, const std::vector<SwitchId>& order);

  // Whether the layer takes the turns of one more cable.
  using Admit = std::function<bool(std::span<const Turn>)>;
  static bool admit_any(std::span<const Turn> /*turns*/) { return true; }
  using Cost = std::function<int(LinkId)>;
  // Adds cables whose turns are admitted, cheapest first, until every island is spanned again.
  // Returns false if those are not enough.
  bool reconnect(const SwitchGraph& graph, const Cost& cost, const Admit& admit);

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
