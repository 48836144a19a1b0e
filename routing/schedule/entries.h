// One destination's entries as the switches hold them. Unlike a sink tree, they may lead nowhere or
// in a circle, and their packets hold buffers all the same.
#pragma once

#include "routing/passes/routing.h"
#include "routing/schedule/turn_graph.h"

namespace osmlash {

// The link from the switch that a port leads to, or no_link.
inline LinkId via_of(const SwitchGraph& graph, SwitchId sw, PortNumber port) {
  const LinkId out = graph.link_at(sw, port);
  return out == no_link ? no_link : graph.links[out].reverse;
}

// Whether the two differ only where `now` leads to no other switch, as after most faults. Then each
// mix of them is a part of `goal`.
bool only_lacks_entries(const SwitchGraph& graph, std::span<const PortNumber> now,
                        std::span<const PortNumber> goal);

// Calls visit(switch) for each entry that differs. Most stretches have none.
template <class Visit>
void for_each_difference(std::span<const PortNumber> a, std::span<const PortNumber> b,
                         Visit visit) {
  constexpr std::size_t stretch = 16;
  for (std::size_t first = 0; first < a.size(); first += stretch) {
    const std::size_t last = std::min(first + stretch, a.size());
    if (last - first == stretch && std::memcmp(&a[first], &b[first], stretch) == 0) continue;
    for (const SwitchId sw : IdRange<SwitchId>(first, last)) {
      if (a[raw(sw)] != b[raw(sw)]) visit(sw);
    }
  }
}

// A LID, with the switch and the port that deliver it.
struct DestinationLid {
  Lid lid;
  SwitchId root;
  PortNumber port;
};

class Entries {
 public:
  Entries(const SwitchGraph& graph, const Layering& layering)
      : via(graph.switches.size()), graph_(graph), layering_(layering) {}

  void read(const DestinationLid& to, std::span<const PortNumber> column);
  // Whether its packets are delivered. Few switches are asked about, so each is followed only then.
  bool arrives(SwitchId sw) {
    return (fate_[sw] == Fate::Unknown ? follow(sw) : fate_[sw]) == Fate::Arrives;
  }
  // Counts the switch's route as lost, unless other routes that arrive pass through it.
  bool try_end_route(SwitchId sw);
  template <class Admit>
  bool all_fit(Admit admit) const {
    bool all = true;
    for_each_dependency([&](LinkId first, LinkId second, LayerSet layers) {
      all = all && admit(first, second, layers);
    });
    return all;
  }

  // The layers of all packets that leave the switch, and of those that hold their layer's VL.
  LayerSet leaving(SwitchId sw) const { return transit[sw] | only(layer_of_[raw(sw)]); }
  LayerSet bound(SwitchId sw) const {
    return transit[sw] | layering_.scheme.bound_at_first_turn(only(layer_of_[raw(sw)]));
  }

  // Calls visit(first, second, layers) for each.
  template <class Visit>
  void for_each_dependency(Visit visit) const {
    for (const SwitchId sw : via.ids()) {
      if (via[sw] == no_link || bound(sw) == 0) continue;
      const LinkId inner = via[graph_.links[via[sw]].from];
      if (inner != no_link) visit(inner, via[sw], bound(sw));
    }
  }

  IdVector<SwitchId, LinkId> via;
  IdVector<SwitchId, LayerSet> transit;  // the layers of packets that come from other switches

 private:
  enum class Fate : std::uint8_t { Unknown, Arrives, Lost };
  Fate follow(SwitchId source);

  const SwitchGraph& graph_;
  const Layering& layering_;
  IdVector<SwitchId, Fate> fate_;
  std::span<const Layer> layer_of_;
};

// In the order of their LIDs.
std::vector<DestinationLid> destinations_of(const SwitchGraph& graph);

struct TurnUse {
  TurnLayers layers;
  IdVector<TurnId, std::uint16_t> lids;  // how many take each turn
};

// Of all entries, and of the escape trees.
TurnUse turns_of(const Network& network, const Layering& layering, const ForwardingTables& tables);
inline TurnLayers dependencies_of(const Network& network, const Layering& layering,
                                  const ForwardingTables& tables) {
  return turns_of(network, layering, tables).layers;
}

}  // namespace osmlash
