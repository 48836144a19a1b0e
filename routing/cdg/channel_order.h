// Dally and Seitz's proof of freedom from deadlock: a numbering of the channels in which every
// dependency ascends. Routings that share one can be mixed freely.
#pragma once

#include <optional>

#include "routing/cdg/acyclic_layer.h"
#include "routing/cdg/layer_scheme.h"
#include "routing/model/network.h"

namespace osmlash {

// For each turn, the layers on whose VL it is a dependency.
using TurnLayers = IdVector<TurnId, LayerSet>;

// Per layer.
using ChannelOrder = std::vector<LinkRanks>;

inline LayerSet ascending_layers(const ChannelOrder& order, LinkId first, LinkId second) {
  unsigned layers = 0;
  for (std::size_t layer = 0; layer < order.size(); ++layer) {
    layers |= order[layer][first] < order[layer][second] ? 1U << layer : 0;
  }
  return static_cast<LayerSet>(layers);
}

// Empty if the dependencies have a cycle.
std::optional<ChannelOrder> topological_order(const Network& network, const LayerScheme& scheme,
                                              const TurnLayers& dependencies);

}  // namespace osmlash
