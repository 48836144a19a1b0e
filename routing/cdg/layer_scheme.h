// A layer is the routes of one SL, with a rule for the VLs that they take.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "fabric/ids.h"

namespace osmlash {

using Layer = std::uint8_t;
// Bit n stands for layer n.
using LayerSet = std::uint8_t;

constexpr LayerSet only(unsigned layer) { return static_cast<LayerSet>(1U << layer); }

// The layers of a set, lowest first, for range-based loops.
struct LayersIn {
  unsigned rest;
  LayersIn begin() const { return *this; }
  static LayersIn end() { return {0}; }
  Layer operator*() const { return static_cast<Layer>(std::countr_zero(rest)); }
  void operator++() { rest &= rest - 1; }
  bool operator==(const LayersIn&) const = default;
};

// Each layer has a VL of its own. A switch picks the VL by in-port, so a layer's rule may put a
// route's first link on another one, the entry VL.
struct LayerScheme {
  unsigned count = 1;
  LayerSet entering = 0;  // the layers with that rule

  static constexpr LayerScheme one_vl() { return {1, 0}; }
  // One layer for each VL, or one layer on two. The entry VL is also the second layer's.
  static constexpr LayerScheme with_entry_vl(unsigned count) {
    return {count, static_cast<LayerSet>(((1U << count) - 1) & ~2U)};
  }

  LayerSet all() const { return static_cast<LayerSet>((1U << count) - 1); }
  bool has_entry_vl() const { return entering != 0; }
  unsigned vl_count() const { return count == 1 && has_entry_vl() ? 2 : count; }
  // Those of these layers in which a route's first turn stays on one VL, as all later turns do.
  LayerSet bound_at_first_turn(LayerSet layers) const {
    return static_cast<LayerSet>(layers & ~entering);
  }
  bool operator==(const LayerScheme&) const = default;
};

// The layer of each pair of switches, the same in both directions.
class PairLayers {
 public:
  PairLayers() = default;
  PairLayers(std::size_t switch_count, const LayerScheme& scheme)
      : count_(switch_count),
        stride_(scheme.count > 1 ? switch_count : 0),
        layers_(scheme.count > 1 ? switch_count * switch_count : switch_count) {}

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

}  // namespace osmlash
