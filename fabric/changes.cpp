#include "fabric/changes.h"

namespace osmlash {

ForwardingTables carry_over(const SwitchGraph& old_graph, const ForwardingTables& old_tables,
                            const SwitchGraph& graph) {
  if (graph.lid_limit == old_tables.lid_limit() &&
      std::ranges::equal(graph.switches, old_graph.switches, {}, &Switch::guid, &Switch::guid)) {
    return old_tables.shared();
  }
  std::vector<SwitchId> old_switch;
  for (const Switch& sw : graph.switches) old_switch.push_back(old_graph.find(sw.guid));
  ForwardingTables tables(graph);
  for (const Lid lid : IdRange<Lid>(0, std::min(graph.lid_limit, old_tables.lid_limit()))) {
    const auto old = old_tables.toward(lid);
    std::ranges::transform(old_switch, tables.toward(lid).begin(),
                           [&](SwitchId sw) { return sw == no_switch ? no_port : old[raw(sw)]; });
  }
  return tables;
}

EntryChanges count_changes(const ForwardingTables& before, const ForwardingTables& after) {
  EntryChanges changes;
  for (const Lid lid : IdRange<Lid>(0, std::min(before.lid_limit(), after.lid_limit()))) {
    const auto old = before.toward(lid);
    const auto now = after.toward(lid);
    // Narrow sums without branches, which the compiler turns into vector code.
    std::uint16_t routed = 0;
    std::uint16_t kept = 0;
    std::uint16_t added = 0;
    for (std::size_t sw = 0; sw < now.size(); ++sw) {
      const std::uint16_t has_route = now[sw] != no_port ? 1 : 0;
      routed += has_route;
      kept += old[sw] == now[sw] ? has_route : std::uint16_t{0};
      added += old[sw] == no_port ? has_route : std::uint16_t{0};
    }
    changes.kept += kept;
    changes.added += added;
    changes.moved += std::uint64_t{routed} - kept - added;
  }
  return changes;
}

}  // namespace osmlash
