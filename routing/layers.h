// A layer is a set of turns with no cycle, and gets a VL of its own. A route may use a layer if the
// layer holds all the route's turns.
//
// A switch picks the VL by in-port, so the hop that leaves the sender's switch can take an entry
// lane. No link waits for that lane, so a route's first turn need not be in a layer that has one.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "routing/acyclic_turns.h"
#include "routing/tree.h"
#include "routing/turns.h"

namespace osmlash {

using Layer = std::uint8_t;
// Bit n stands for layer n.
using LayerSet = std::uint8_t;

constexpr LayerSet only(unsigned layer) { return static_cast<LayerSet>(1U << layer); }

struct LayerShape {
  unsigned count = 1;
  LayerSet with_entry_lane = 0;

  LayerSet all() const { return static_cast<LayerSet>((1U << count) - 1); }
  bool frees_first_turn(Layer layer) const { return (with_entry_lane & only(layer)) != 0; }
  bool operator==(const LayerShape&) const = default;
};

// One layer for each VL. The second shares its VL with the entry lane, which waits for the other
// layers while they never wait for it.
constexpr LayerShape several_layers(unsigned count) {
  return {count, static_cast<LayerSet>(((1U << count) - 1) & ~2U)};
}

// The layer of each pair of switches, the same in both directions.
class PairLayers {
 public:
  PairLayers() = default;
  PairLayers(std::size_t switch_count, const LayerShape& shape)
      : count_(switch_count),
        stride_(shape.count > 1 ? switch_count : 0),
        layers_(shape.count > 1 ? switch_count * switch_count : switch_count) {}

  std::span<const Layer> with(SwitchId sw) const {
    return {layers_.data() + raw(sw) * stride_, count_};
  }
  Layer at(SwitchId a, SwitchId b) const { return layers_[raw(a) * stride_ + raw(b)]; }
  void set(SwitchId a, SwitchId b, Layer layer) {
    layers_[raw(a) * stride_ + raw(b)] = layers_[raw(b) * stride_ + raw(a)] = layer;
  }

 private:
  std::size_t count_ = 0;
  std::size_t stride_ = 0;  // 0 for a single layer: every switch shares one row of zeros
  std::vector<Layer> layers_;
};

// For each turn, the layers in which some route takes it.
using TurnUse = IdVector<TurnId, LayerSet>;

// For each switch on the tree, the layers whose routes take the turn between its link and its
// parent's, other than as a free first turn.
void find_needed_layers(const Tree& tree, std::span<const Layer> layer_of, const LayerShape& shape,
                        IdVector<SwitchId, LayerSet>& needed);

class Layers {
 public:
  // One set of ranks for each layer.
  Layers(const SwitchGraph& graph, const Turns& turns, LayerShape shape,
         const std::vector<LinkRanks>& ranks);

  const LayerShape& shape() const { return shape_; }
  LayerSet holding(TurnId turn) const { return marks_[turn].held; }
  LayerSet refusing(TurnId turn) const { return marks_[turn].refused; }

  // Whether the layer holds the turn, after adding it if that closes no cycle.
  bool admit(LinkId first, LinkId second, Layer layer) {
    const Marks marks = marks_[turns_->id(first, second)];
    if (((marks.held | marks.refused) & only(layer)) == 0) return decide(first, second, layer);
    return (marks.held & only(layer)) != 0;
  }
  // Stops at the first layer that refuses.
  bool admit_all(LinkId first, LinkId second, LayerSet layers);

  // Searches may take this many more steps. After that only turns that fit the ranks are added.
  void allow_steps(std::uint64_t steps) { steps_left_ = steps; }

  // Drops every other turn, and forgets all refusals.
  void keep_only(const TurnUse& use);

  std::vector<LinkRanks> ranks() const;
  TurnUse held_turns() const;

 private:
  struct Marks {
    LayerSet held = 0;
    LayerSet refused = 0;
  };

  bool decide(LinkId first, LinkId second, Layer layer);

  const SwitchGraph* graph_;
  const Turns* turns_;
  LayerShape shape_;
  IdVector<TurnId, Marks> marks_;
  std::vector<AcyclicTurns> layers_;
  std::uint64_t steps_left_ = UINT64_MAX;
};

}  // namespace osmlash
