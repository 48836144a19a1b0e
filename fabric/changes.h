#pragma once

#include "fabric/tables.h"

namespace osmlash {

// Forwarding entries of one set of tables, against those of an earlier one.
struct EntryChanges {
  std::uint64_t kept = 0;
  std::uint64_t moved = 0;
  std::uint64_t added = 0;
};

// What the switches of a changed graph hold: the earlier entries of each GUID, for each LID.
ForwardingTables carry_over(const SwitchGraph& old_graph, const ForwardingTables& old_tables,
                            const SwitchGraph& graph);

// Both are of one graph.
EntryChanges count_changes(const ForwardingTables& before, const ForwardingTables& after);

inline EntryChanges count_changes(const SwitchGraph& old_graph, const ForwardingTables& old_tables,
                                  const SwitchGraph& graph, const ForwardingTables& tables) {
  return count_changes(carry_over(old_graph, old_tables, graph), tables);
}

}  // namespace osmlash
