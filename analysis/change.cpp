#include "analysis/change.h"

#include <algorithm>
#include <map>

#include "fabric/changes.h"

namespace osmlash {
namespace {

double share(std::size_t part, std::size_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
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
  const EntryChanges entries =
      count_changes(old_graph, old_tables.forwarding, new_graph, new_tables.forwarding);
  return {share(entries.moved, entries.moved + entries.kept),
          changed_sls(new_graph, old_tables.path_sls, new_tables.path_sls)};
}

}  // namespace osmlash
