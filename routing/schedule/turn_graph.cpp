#include "routing/schedule/turn_graph.h"

#include <algorithm>

namespace osmlash {

Attempt::Attempt(TurnJournal* journal) : journal_(journal) {
  if (journal_ == nullptr) return;
  mark_ = journal_->entries_.size();
  ++journal_->attempts_;
}

Attempt::~Attempt() {
  if (journal_ == nullptr) return;
  if (!succeeded_) journal_->take_back(mark_);
  if (--journal_->attempts_ == 0) journal_->entries_.clear();
}

// A refusal stands if it came before any turn that is taken back.
void TurnJournal::take_back(std::size_t mark) {
  while (mark < entries_.size() && entries_[mark].is_refusal) ++mark;
  for (; entries_.size() > mark; entries_.pop_back()) {
    const auto [graph, turn, layer, is_refusal] = entries_.back();
    const TurnId id = graph->network_.turns.id(turn.first, turn.second);
    (is_refusal ? graph->refused_ : graph->taken_)[id] &= static_cast<LayerSet>(~only(layer));
    if (!is_refusal) graph->layers_[layer].remove(turn.first, turn.second);
  }
}

TurnGraph::TurnGraph(const Network& network, const ChannelOrder& order, TurnJournal& journal)
    : network_(network), journal_(journal), taken_(network.turns.size()), refused_(taken_) {
  for (const LinkRanks& ranks : order) layers_.emplace_back(network.graph, ranks);
}

bool TurnGraph::search_and_add(Turn turn, LayerSet layers) {
  const TurnId id = network_.turns.id(turn.first, turn.second);
  if ((layers & refused_[id]) != 0) return false;
  for (const Layer number : LayersIn{layers & ~unsigned{taken_[id]}}) {
    AcyclicLayer& layer = layers_[number];
    if (steps_left_ == 0 && !layer.ascends(turn.first, turn.second)) return false;
    const std::uint64_t before = layer.steps();
    const bool added = layer.add(turn.first, turn.second);
    steps_left_ -= std::min(steps_left_, layer.steps() - before);
    (added ? taken_ : refused_)[id] |= only(number);
    if (journal_.attempts_ > 0) journal_.entries_.push_back({this, turn, number, !added});
    if (!added) return false;
  }
  return true;
}

bool TurnGraph::try_add(std::span<const Turn> turns, LayerSet layers) {
  Attempt attempt(&journal_);
  return attempt.ends(std::ranges::all_of(
      turns, [&](Turn turn) { return try_add(turn.first, turn.second, layers); }));
}

ChannelOrder TurnGraph::order() const {
  ChannelOrder all(layers_.size());
  std::ranges::transform(layers_, all.begin(), &AcyclicLayer::ranks);
  return all;
}

TurnRule TurnRule::ascending_in(const ChannelOrder& order) {
  return {[&order](LinkId first, LinkId second, LayerSet layers) {
    return (layers & ~ascending_layers(order, first, second)) == 0;
  }};
}

TurnRule TurnRule::fitting_into(TurnGraph& graph) {
  return {[&graph](LinkId first, LinkId second, LayerSet layers) {
            return graph.try_add(first, second, layers);
          },
          &graph.journal_};
}

TurnRule TurnRule::within(const TurnGraph& graph) {
  return {[&graph](LinkId first, LinkId second, LayerSet layers) {
    return (layers & ~graph.layers_with(first, second)) == 0;
  }};
}

TurnRule TurnRule::operator&(const TurnRule& other) const {
  return {[one = admits, two = other.admits](LinkId first, LinkId second, LayerSet layers) {
            return one(first, second, layers) && two(first, second, layers);
          },
          journal != nullptr ? journal : other.journal};
}

}  // namespace osmlash
