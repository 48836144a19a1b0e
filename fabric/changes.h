#pragma once

#include "fabric/tables.h"

namespace osmlash {

// Forwarding entries of one set of tables, against the same switches and LIDs in an earlier one.
struct EntryChanges {
  std::uint64_t kept = 0;
  std::uint64_t moved = 0;
  std::uint64_t added = 0;
};

EntryChanges count_changes(const SwitchGraph& old_graph, const ForwardingTables& old_tables,
                           const SwitchGraph& graph, const ForwardingTables& tables);

}  // namespace osmlash
