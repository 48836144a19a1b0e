// Sorts the writes between two sets of tables into batches, so that every turn of every mix is
// admitted. Destinations then cannot interfere, and each is ordered alone.
//
// With one layer this always succeeds if the turns that ascend in some order are admitted, and both
// tables have only such turns: some switch can always take its new link. First go those whose new
// link ranks nearer the destination than the old one, outward, and then the rest, inward.
#pragma once

#include "fabric/batch.h"
#include "routing/schedule/entries.h"

namespace osmlash {

struct WriteRules {
  TurnRule turns;
  std::size_t max_batches = SIZE_MAX;
  bool makes_way = false;      // switches may take any link for a while, so all must be active
  bool admits_goal = false;    // the rule is known to admit all of the goal's turns
  bool admits_cycles = false;  // then forwarding loops must be looked for
  // If there are any, only the entries that lead nowhere or to these are written.
  std::span<const LinkId> inactive{};
};

struct OrderedBatches {
  std::vector<Batch> batches;
  std::vector<DestinationLid> stuck;  // the batches bring these only part of the way
};

// The destinations are in the order of their LIDs. No batch takes away a route that arrives.
OrderedBatches order_writes(const SwitchGraph& graph, const Layering& layering,
                            const WriteRules& rules, std::span<const DestinationLid> destinations,
                            const ForwardingTables& from, const ForwardingTables& to);

}  // namespace osmlash
