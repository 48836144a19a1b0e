#include "routing/schedule/entries.h"

namespace osmlash {

void Entries::read(SwitchId root, std::span<const PortNumber> column) {
  root_ = root;
  layer_of_ = layering_.pair_layers.with(root);
  transit.assign(via.size(), 0);
  for (const SwitchId sw : via.ids()) via[sw] = via_of(graph_, sw, column[raw(sw)]);
  for (const SwitchId source : via.ids()) {
    const LayerSet layer = only(layer_of_[raw(source)]);
    for (SwitchId sw = source; via[sw] != no_link;) {
      sw = graph_.links[via[sw]].from;
      if ((transit[sw] & layer) != 0) break;
      transit[sw] |= layer;
    }
  }
}

void Entries::find_arriving(bool root_delivers) {
  arrives.assign(via.size(), 0);
  IdVector<SwitchId, std::uint8_t> seen(via.size());
  arrives[root_] = root_delivers ? 1 : 0;
  seen[root_] = 1;
  for (const SwitchId source : via.ids()) {
    SwitchId end = source;
    for (; seen[end] == 0 && via[end] != no_link; end = graph_.links[via[end]].from) seen[end] = 1;
    if (arrives[end] == 0) continue;
    for (SwitchId sw = source; sw != end; sw = graph_.links[via[sw]].from) arrives[sw] = 1;
  }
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
    entries.read(to.root, tables.toward(to.lid));
    entries.for_each_dependency([&](LinkId first, LinkId second, LayerSet layers) {
      const TurnId turn = network.turns.id(first, second);
      use.layers[turn] |= layers;
      ++use.lids[turn];
    });
  }
  return use;
}

}  // namespace osmlash
