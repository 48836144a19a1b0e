#include "fabric/changes.h"

namespace osmlash {

EntryChanges count_changes(const SwitchGraph& old_graph, const ForwardingTables& old_tables,
                           const SwitchGraph& graph, const ForwardingTables& tables) {
  std::vector<SwitchId> old_switch;
  for (const Switch& sw : graph.switches) old_switch.push_back(old_graph.find(sw.guid));
  EntryChanges changes;
  for (const Lid lid : IdRange<Lid>(1, tables.lid_limit())) {
    const auto after = tables.toward(lid);
    for (std::size_t sw = 0; sw < after.size(); ++sw) {
      if (after[sw] == no_port) continue;
      const bool known = old_switch[sw] != no_switch && raw(lid) < old_tables.lid_limit();
      const PortNumber before = known ? old_tables.at(old_switch[sw], lid) : no_port;
      ++(before == after[sw] ? changes.kept : before == no_port ? changes.added : changes.moved);
    }
  }
  return changes;
}

}  // namespace osmlash
