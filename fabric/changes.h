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

// Whether every pair keeps its SL. A LID that has no route in one of the two talks to nobody.
bool keeps_sls(const PathSls& before, const PathSls& after);

enum class Sl2VlChange : std::uint8_t {
  None,
  AtTheEdge,       // only toward hosts, on inactive cables or in unknown switches
  BetweenSwitches  // packets that may be on their way get other VLs
};

// Ports without a cable do not count. `inactive` and `unknown` are as in TablesInForce.
Sl2VlChange compare_sl2vl(const Fabric& fabric, const SwitchGraph& graph, const Sl2VlTables& before,
                          const Sl2VlTables& after, std::span<const LinkId> inactive = {},
                          std::span<const SwitchId> unknown = {});

}  // namespace osmlash
