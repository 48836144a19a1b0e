// Finds a way from the tables that the switches hold to a routing's, on which no mix of entries has
// a cycle of dependencies and no route that arrives is taken away.
//
// If both have a channel order in common, the writes only need sorting. Otherwise the routes that
// clash with the new tables first move to a bridge: tables that share one order with the old and
// another with the new. An escape tree that both contain guarantees such a bridge. Where they
// contain none, further bridges lead from the old escape tree to the new one.
#pragma once

#include <variant>

#include "fabric/batch.h"
#include "routing/passes/routing.h"

namespace osmlash {

struct OrderedWrites {
  std::vector<EscapeTree> kept_trees;  // the parts of the old ones that multicast may use meanwhile
  std::vector<Batch> batches;
};

enum class NoSafeOrder : std::uint8_t { OldTablesLoop, NoBridge };

// `old` has the VLs that hold meanwhile, and what is left of the old escape trees.
std::variant<OrderedWrites, NoSafeOrder> schedule_writes(const SwitchGraph& graph,
                                                         const ForwardingTables& held,
                                                         const Layering& old, const Routing& target,
                                                         unsigned threads);

}  // namespace osmlash
