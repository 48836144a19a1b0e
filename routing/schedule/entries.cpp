#include "routing/schedule/entries.h"

namespace osmlash {

bool only_lacks_entries(const SwitchGraph& graph, std::span<const PortNumber> now,
                        std::span<const PortNumber> goal) {
  bool only = true;
  for_each_difference(
      now, goal, [&](SwitchId sw) { only = only && graph.link_at(sw, now[raw(sw)]) == no_link; });
  return only;
}

void Entries::read(const DestinationLid& to, std::span<const PortNumber> column) {
  layer_of_ = layering_.pair_layers.with(to.root);
  fate_.assign(via.size(), Fate::Unknown);
  fate_[to.root] = column[raw(to.root)] == to.port ? Fate::Arrives : Fate::Lost;
  transit.assign(via.size(), 0);
  // Bytes may alias anything, so the compiler would load these again after each store.
  const Switch* const switches = graph_.switches.data();
  const Link* const links = graph_.links.data();
  LinkId* const vias = via.data();
  LayerSet* const transits = transit.data();
  const bool has_one_layer = layering_.scheme.count == 1;
  for (std::size_t sw = 0; sw < column.size(); ++sw) {
    const auto& link_at = switches[sw].link_at;
    const LinkId out = raw(column[sw]) < link_at.size() ? link_at[column[sw]] : no_link;
    vias[sw] = out == no_link ? no_link : links[raw(out)].reverse;
    if (has_one_layer && out != no_link) transits[raw(links[raw(out)].to)] = only(0);
  }
  if (has_one_layer) return;
  for (const SwitchId source : via.ids()) {
    const LayerSet layer = only(layer_of_[raw(source)]);
    for (SwitchId sw = source; via[sw] != no_link;) {
      sw = graph_.links[via[sw]].from;
      if ((transit[sw] & layer) != 0) break;
      transit[sw] |= layer;
    }
  }
}

// The way counts as lost until its end is known, so a circle ends it too.
Entries::Fate Entries::follow(SwitchId source) {
  SwitchId end = source;
  for (; fate_[end] == Fate::Unknown; end = graph_.links[via[end]].from) {
    fate_[end] = Fate::Lost;
    if (via[end] == no_link) break;
  }
  if (fate_[end] == Fate::Lost) return Fate::Lost;
  for (SwitchId sw = source; sw != end; sw = graph_.links[via[sw]].from) fate_[sw] = Fate::Arrives;
  return Fate::Arrives;
}

bool Entries::try_end_route(SwitchId sw) {
  if (transit[sw] != 0 && arrives(sw)) return false;
  fate_[sw] = Fate::Lost;
  return true;
}

std::vector<DestinationLid> destinations_of(const SwitchGraph& graph) {
  std::vector<DestinationLid> all;
  for (const Endpoint& end : graph.endpoints) {
    for (const Lid lid : end.lids()) all.push_back({lid, end.at, end.switch_port});
  }
  std::ranges::sort(all, {}, &DestinationLid::lid);
  return all;
}

TurnUse turns_of(const Network& network, const Layering& layering, const ForwardingTables& tables) {
  TurnUse use{TurnLayers(network.turns.size()),
              IdVector<TurnId, std::uint16_t>(network.turns.size())};
  for (const Layer layer : LayersIn{layering.scheme.all()}) {
    layering.escape_trees[layer].for_each_turn(network.graph, [&](LinkId first, LinkId second) {
      use.layers[network.turns.id(first, second)] |= only(layer);
    });
  }
  Entries entries(network.graph, layering);
  for (const DestinationLid& to : destinations_of(network.graph)) {
    entries.read(to, tables.toward(to.lid));
    entries.for_each_dependency([&](LinkId first, LinkId second, LayerSet layers) {
      const TurnId turn = network.turns.id(first, second);
      use.layers[turn] |= layers;
      ++use.lids[turn];
    });
  }
  return use;
}

}  // namespace osmlash
