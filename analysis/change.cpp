#include "analysis/change.h"

#include <algorithm>
#include <map>

namespace osmlash {
namespace {

double share(std::size_t part, std::size_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

double changed_entries(const SwitchGraph& old_graph, const ForwardingTables& old_tables,
                       const SwitchGraph& new_graph, const ForwardingTables& new_tables) {
  std::vector<std::pair<SwitchId, SwitchId>> common;
  for (const SwitchId sw : new_graph.switches.ids()) {
    const Guid guid = new_graph.switches[sw].guid;
    const auto old = std::ranges::lower_bound(old_graph.switches, guid, {}, &Switch::guid);
    if (old == old_graph.switches.end() || old->guid != guid) continue;
    common.emplace_back(old_graph.switch_of[old->node], sw);
  }
  std::size_t compared = 0;
  std::size_t changed = 0;
  for (const Lid lid : IdRange<Lid>(1, std::min(old_tables.lid_limit(), new_tables.lid_limit()))) {
    for (const auto& [old_switch, new_switch] : common) {
      const PortNumber before = old_tables.at(old_switch, lid);
      const PortNumber after = new_tables.at(new_switch, lid);
      if (before == no_port || after == no_port) continue;
      ++compared;
      if (before != after) ++changed;
    }
  }
  return share(changed, compared);
}

// Hosts that share a group in both routings change alike, so one of them speaks for the others.
double changed_sls(const SwitchGraph& graph, const PathSls& before, const PathSls& after) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<Lid>> by_groups;
  for (const Endpoint& end : graph.endpoints) {
    if (!end.is_host()) continue;
    by_groups[{before.group(end.base_lid), after.group(end.base_lid)}].push_back(end.base_lid);
  }
  std::vector<std::pair<Lid, std::size_t>> alike;
  alike.reserve(by_groups.size());
  for (const auto& [groups, lids] : by_groups) alike.emplace_back(lids.front(), lids.size());
  std::size_t changed = 0;
  for (const auto& [to, receivers] : alike) {
    for (const auto& [from, senders] : alike) {
      if (before.at(from, to) == after.at(from, to)) continue;
      changed += receivers * (from == to ? senders - 1 : senders);
    }
  }
  return share(changed, graph.host_count * (graph.host_count - 1));
}

}  // namespace

Change measure_change(const SwitchGraph& old_graph, const Tables& old_tables,
                      const SwitchGraph& new_graph, const Tables& new_tables) {
  return {changed_entries(old_graph, old_tables.forwarding, new_graph, new_tables.forwarding),
          changed_sls(new_graph, old_tables.path_sls, new_tables.path_sls)};
}

}  // namespace osmlash
