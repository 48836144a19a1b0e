// Tables between two routings that have no channel order in common.
#pragma once

#include "routing/passes/layers.h"

namespace osmlash {

class BridgeBuilder {
 public:
  // `turns` are the dependencies of `now`, and ascend in `order`.
  BridgeBuilder(const Network& network, const Layering& during, const ForwardingTables& now,
                const TurnLayers& turns, const ChannelOrder& order);

  // The present dependencies, to which more may be added.
  Layers present_layers() const;
  // An order for the turns of these escape trees, then for those of `first`, and then for as many
  // present ones as fit. The nearer `start` is to it, the less there is to search.
  ChannelOrder order_admitting(const std::vector<EscapeTree>& trees, const TurnLayers& first,
                               const ChannelOrder& start) const;

  // Tables that share an order with `now`, and in which the routes that do not ascend in `ahead`
  // have moved. All can move if the turns of `escape_trees` go with both orders. Empty if none has.
  std::optional<Routing> conform_to(const ChannelOrder& ahead,
                                    const std::vector<EscapeTree>& escape_trees) const;

 private:
  const Network& network_;
  const Layering& during_;
  const TurnLayers& turns_;
  const ChannelOrder& order_;
  Paths now_;
  IdVector<Lid, std::uint8_t> incomplete_;
};

}  // namespace osmlash
