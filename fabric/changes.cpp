#include "fabric/changes.h"

namespace osmlash {
namespace {

Sl2Vl table_at(const Sl2VlTables& tables, SwitchId sw, PortNumber in, PortNumber out) {
  return tables.switches.empty() ? Sl2Vl{} : tables.switches[sw].at(in, out);
}

bool has_tables_of(const Sl2VlTables& tables, const Sl2VlTables& other) {
  return std::ranges::all_of(other.hosts, [&](const auto& host) {
    const auto found = tables.hosts.find(host.first);
    return found == tables.hosts.end() ? host.second == Sl2Vl{} : found->second == host.second;
  });
}

Sl2VlChange compare_switch(const Node& node, const SwitchGraph& graph, SwitchId sw,
                           const Sl2VlTables& before, const Sl2VlTables& after,
                           const IdVector<LinkId, std::uint8_t>& is_inactive) {
  Sl2VlChange change = Sl2VlChange::None;
  const auto in_use = [&](PortNumber port) {
    return port == PortNumber{0} || node.ports[port].peer;
  };
  for (const PortNumber in : node.ports.ids()) {
    for (const PortNumber out : node.ports.ids()) {
      if (!in_use(in) || !in_use(out)) continue;
      if (table_at(before, sw, in, out) == table_at(after, sw, in, out)) continue;
      const LinkId back = graph.link_at(sw, in);
      const LinkId onward = graph.link_at(sw, out);
      if (in != out && onward != no_link && is_inactive[onward] == 0 &&
          (back == no_link || is_inactive[back] == 0)) {
        return Sl2VlChange::BetweenSwitches;
      }
      change = Sl2VlChange::AtTheEdge;
    }
  }
  return change;
}

}  // namespace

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

bool keeps_sls(const PathSls& before, const PathSls& after) {
  if (before == after) return true;
  const auto is_routed = [](const PathSls& sls, Lid lid) {
    return sls.group_count == 1 || sls.group(lid) != 0;
  };
  std::map<std::pair<std::size_t, std::size_t>, Lid> unlike;
  const std::size_t limit =
      std::max({before.group_of.size(), after.group_of.size(), std::size_t{1}});
  for (const Lid lid : IdRange<Lid>(0, limit)) {
    if (is_routed(before, lid) && is_routed(after, lid))
      unlike.try_emplace({before.group(lid), after.group(lid)}, lid);
  }
  return std::ranges::all_of(unlike, [&](const auto& to) {
    return std::ranges::all_of(unlike, [&](const auto& from) {
      return before.at(from.second, to.second) == after.at(from.second, to.second);
    });
  });
}

Sl2VlChange compare_sl2vl(const Fabric& fabric, const SwitchGraph& graph, const Sl2VlTables& before,
                          const Sl2VlTables& after, std::span<const LinkId> inactive,
                          std::span<const SwitchId> unknown) {
  const bool same_hosts =
      before.hosts == after.hosts || (has_tables_of(before, after) && has_tables_of(after, before));
  Sl2VlChange change = same_hosts ? Sl2VlChange::None : Sl2VlChange::AtTheEdge;
  if (before.switches.empty() && after.switches.empty()) return change;
  IdVector<LinkId, std::uint8_t> is_inactive(graph.links.size());
  for (const LinkId link : inactive) is_inactive[link] = 1;
  const bool both_have_tables = before.switches.size() == after.switches.size();
  for (const SwitchId sw : graph.switches.ids()) {
    if (std::ranges::binary_search(unknown, sw)) {
      change = Sl2VlChange::AtTheEdge;
    } else if (!both_have_tables || before.switches[sw] != after.switches[sw]) {
      const Node& node = fabric.nodes[graph.switches[sw].node];
      change = std::max(change, compare_switch(node, graph, sw, before, after, is_inactive));
    }
    if (change == Sl2VlChange::BetweenSwitches) break;
  }
  return change;
}

}  // namespace osmlash
