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

TurnLayers dependencies_of(const Network& network, const Layering& layering,
                           const ForwardingTables& tables) {
  TurnLayers turns(network.turns.size());
  const auto add = [&](LinkId first, LinkId second, LayerSet layers) {
    turns[network.turns.id(first, second)] |= layers;
  };
  for (const Layer layer : LayersIn{layering.scheme.all()}) {
    layering.escape_trees[layer].for_each_turn(
        network.graph, [&](LinkId first, LinkId second) { add(first, second, only(layer)); });
  }
  Entries entries(network.graph, layering);
  for (const Endpoint& end : network.graph.endpoints) {
    for (const Lid lid : end.lids()) {
      entries.read(end.at, tables.toward(lid));
      entries.for_each_dependency(add);
    }
  }
  return turns;
}

}  // namespace osmlash
