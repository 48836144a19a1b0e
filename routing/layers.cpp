#include "routing/layers.h"

#include <algorithm>
#include <bit>

namespace osmlash {

void find_needed_layers(const Tree& tree, std::span<const Layer> layer_of, const LayerShape& shape,
                        IdVector<SwitchId, LayerSet>& needed) {
  needed.assign(tree.via.size(), 0);
  for (const SwitchId sw : tree.inward()) {
    const LayerSet own = only(layer_of[raw(sw)]);
    needed[tree.parent[sw]] |= static_cast<LayerSet>(needed[sw] | own);
    needed[sw] |= static_cast<LayerSet>(own & ~shape.with_entry_lane);
  }
}

Layers::Layers(const SwitchGraph& graph, const Turns& turns, LayerShape shape,
               const std::vector<LinkRanks>& ranks)
    : graph_(&graph), turns_(&turns), shape_(shape), marks_(turns.size()) {
  for (const LinkRanks& of_layer : ranks) layers_.emplace_back(graph, of_layer);
}

bool Layers::decide(LinkId first, LinkId second, Layer layer) {
  AcyclicTurns& set = layers_[layer];
  if (steps_left_ == 0 && !set.ascends(first, second)) return false;
  const std::uint64_t before = set.steps();
  const bool added = set.add(first, second);
  steps_left_ -= std::min(steps_left_, set.steps() - before);
  Marks& marks = marks_[turns_->id(first, second)];
  (added ? marks.held : marks.refused) |= only(layer);
  return added;
}

bool Layers::admit_all(LinkId first, LinkId second, LayerSet layers) {
  for (unsigned rest = layers; rest != 0; rest &= rest - 1) {
    if (!admit(first, second, static_cast<Layer>(std::countr_zero(rest)))) return false;
  }
  return true;
}

void Layers::keep_only(const TurnUse& use) {
  for (AcyclicTurns& layer : layers_) layer.clear();
  for (const LinkId first : graph_->links.ids()) {
    for (const LinkId second : graph_->links_from(graph_->links[first].to)) {
      const TurnId turn = turns_->id(first, second);
      const auto kept = static_cast<LayerSet>(marks_[turn].held & use[turn]);
      marks_[turn] = {kept, 0};
      for (unsigned rest = kept; rest != 0; rest &= rest - 1) {
        layers_[static_cast<unsigned>(std::countr_zero(rest))].add(first, second);
      }
    }
  }
}

TurnUse Layers::held_turns() const {
  TurnUse held(marks_.size());
  std::ranges::transform(marks_, held.begin(), &Marks::held);
  return held;
}

std::vector<LinkRanks> Layers::ranks() const {
  std::vector<LinkRanks> all;
  all.reserve(layers_.size());
  for (const AcyclicTurns& layer : layers_) all.push_back(layer.ranks());
  return all;
}

}  // namespace osmlash
