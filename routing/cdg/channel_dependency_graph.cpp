#include "routing/cdg/channel_dependency_graph.h"

#include <algorithm>

namespace osmlash {

ChannelDependencyGraph::ChannelDependencyGraph(const Network& network, LayerScheme scheme,
                                               const ChannelOrder& order)
    : network_(&network), scheme_(scheme), marks_(network.turns.size()) {
  for (const LinkRanks& of_layer : order) layers_.emplace_back(network.graph, of_layer);
}

bool ChannelDependencyGraph::search_and_add(LinkId first, LinkId second, LayerSet layers) {
  Marks& marks = marks_[network_->turns.id(first, second)];
  for (const Layer id : LayersIn{layers & ~unsigned{marks.accepted}}) {
    AcyclicLayer& layer = layers_[id];
    if ((marks.refused & only(id)) != 0) return false;
    if (steps_left_ == 0 && !layer.ascends(first, second)) return false;
    const std::uint64_t before = layer.steps();
    const bool added = layer.add(first, second);
    steps_left_ -= std::min(steps_left_, layer.steps() - before);
    (added ? marks.accepted : marks.refused) |= only(id);
    if (!added) return false;
  }
  return true;
}

bool ChannelDependencyGraph::try_add_all(std::span<const Turn> turns, LayerSet layers) {
  std::vector<Marks> before;
  if (std::ranges::all_of(turns, [&](Turn turn) {
        before.push_back(marks(turn.first, turn.second));
        return try_add(turn.first, turn.second, layers);
      })) {
    return true;
  }
  for (std::size_t i = 0; i < before.size(); ++i) {
    const auto [first, second] = turns[i];
    Marks& now = marks_[network_->turns.id(first, second)];
    for (const Layer layer : LayersIn{now.accepted & ~unsigned{before[i].accepted}}) {
      layers_[layer].remove(first, second);
    }
    now = before[i];
  }
  return false;
}

void ChannelDependencyGraph::keep_only(const TurnLayers& kept) {
  for (AcyclicLayer& layer : layers_) layer.clear();
  network_->for_each_turn([&](LinkId first, LinkId second, TurnId turn) {
    marks_[turn] = {static_cast<LayerSet>(marks_[turn].accepted & kept[turn]), 0};
    for (const Layer layer : LayersIn{marks_[turn].accepted}) layers_[layer].add(first, second);
  });
}

void ChannelDependencyGraph::bar(LinkId first, LinkId second, LayerSet layers) {
  Marks& marks = marks_[network_->turns.id(first, second)];
  marks.accepted &= static_cast<LayerSet>(~layers);
  marks.refused |= layers;
}

ChannelOrder ChannelDependencyGraph::order() const {
  ChannelOrder all(layers_.size());
  std::ranges::transform(layers_, all.begin(), &AcyclicLayer::ranks);
  return all;
}

std::span<const LayerSet> TreeDependencies::of(const SinkTree& tree,
                                               std::span<const Layer> layer_of,
                                               const LayerScheme& scheme) {
  layers_.assign(tree.via.size(), 0);
  for (const SwitchId sw : tree.inward()) {
    const LayerSet own = only(layer_of[raw(sw)]);
    layers_[tree.parent[sw]] |= static_cast<LayerSet>(layers_[sw] | own);
    layers_[sw] |= scheme.bound_at_first_turn(own);
  }
  return layers_;
}

}  // namespace osmlash
