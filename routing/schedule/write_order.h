// Orders the writes between two sets of tables whose dependencies ascend in one channel order, so
// that those of every mix do too. Destinations then cannot interfere, and each is ordered alone.
//
// With one layer this always succeeds: some switch can always take its new link. First go those
// whose new link ranks nearer the destination than the old one, outward, and then the rest, inward.
#pragma once

#include <optional>

#include "fabric/batch.h"
#include "routing/passes/routing.h"
#include "routing/paths/paths.h"

namespace osmlash {

// The destinations are in the order of their LIDs. No batch takes away a route that arrives. Empty
// if there is no such order.
std::optional<std::vector<Batch>> order_writes(const SwitchGraph& graph, const Layering& layering,
                                               const ChannelOrder& order,
                                               std::span<const Destination> destinations,
                                               const ForwardingTables& from,
                                               const ForwardingTables& to);

}  // namespace osmlash
