#include "engine/ranks.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "fabric/host_order.h"

namespace osmlash {
namespace {

std::vector<Endpoint> leaf_by_leaf(const Fabric& fabric, const SwitchGraph& graph) {
  std::vector<Endpoint> hosts = hosts_by_name(fabric, graph);
  using RailAndName = std::pair<unsigned, std::size_t>;
  IdVector<SwitchId, std::vector<RailAndName>> on_switch(graph.switches.size());
  std::unordered_map<std::string_view, unsigned> ports_of_server;
  const OwnNames names(fabric);
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    if (!names.has(hosts[i].port.node)) continue;
    const unsigned rail = ports_of_server[server_of(fabric.nodes[hosts[i].port.node])]++;
    on_switch[hosts[i].at].emplace_back(rail, i);
  }
  // Nothing tells the rail of a leaf whose hosts have no names.
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    if (on_switch[hosts[i].at].empty()) on_switch[hosts[i].at].emplace_back(0, i);
  }
  for (auto& keys : on_switch) std::ranges::sort(keys);
  std::ranges::stable_sort(hosts, {}, [&](const Endpoint& host) {
    return on_switch[host.at][on_switch[host.at].size() / 2];
  });
  return hosts;
}

// Where the list names a port or its node; at its end if it does not.
auto position_in(const Fabric& fabric, const std::vector<Guid>& list) {
  std::unordered_map<Guid, std::size_t> positions;
  for (std::size_t i = 0; i < list.size(); ++i) positions.emplace(list[i], i);
  return [&fabric, positions = std::move(positions), end = list.size()](const Endpoint& host) {
    auto found = positions.find(fabric.port(host.port).guid);
    if (found == positions.end()) found = positions.find(fabric.nodes[host.port.node].guid);
    return found == positions.end() ? end : found->second;
  };
}

// Those that are listed neither as compute nodes nor as I/O nodes.
std::size_t count_left_out(const RoutedFabric& routed, const TreeHints& hints) {
  if (hints.compute_nodes.empty()) return 0;
  std::vector<Guid> listed = hints.compute_nodes;
  listed.insert(listed.end(), hints.io_nodes.begin(), hints.io_nodes.end());
  const auto position = position_in(routed.fabric, listed);
  return static_cast<std::size_t>(std::ranges::count_if(
      routed.graph.endpoints,
      [&](const Endpoint& end) { return end.is_host() && position(end) == listed.size(); }));
}

}  // namespace

std::string compute_list_problem(const RoutedFabric& routed, const TreeHints& hints) {
  const std::size_t left_out = count_left_out(routed, hints);
  if (2 * left_out <= routed.graph.host_count) return "";
  return fmt::format(
      "ignoring cn_guid_file: it leaves out {} of {} hosts, whose jobs would lose bandwidth; "
      "renew or remove it, or list the others in io_guid_file",
      left_out, routed.graph.host_count);
}

RankedHosts rank_hosts(const RoutedFabric& routed, const TreeHints& hints) {
  std::vector<Endpoint> hosts = leaf_by_leaf(routed.fabric, routed.graph);
  const auto in_order = position_in(routed.fabric, hints.order);
  if (!hints.order.empty()) std::ranges::stable_sort(hosts, {}, std::cref(in_order));
  const auto as_compute = position_in(routed.fabric, hints.compute_nodes);
  const auto as_io = position_in(routed.fabric, hints.io_nodes);
  const bool all_compute =
      hints.compute_nodes.empty() || !compute_list_problem(routed, hints).empty();
  RankedHosts ranked;
  for (const Endpoint& host : hosts) {
    const bool computes = (all_compute || as_compute(host) < hints.compute_nodes.size()) &&
                          as_io(host) == hints.io_nodes.size();
    (computes ? ranked.compute : ranked.others).push_back(host);
  }
  return ranked;
}

std::vector<SwitchId> find_roots(const SwitchGraph& graph, const TreeHints& hints) {
  std::vector<SwitchId> roots;
  for (const Guid guid : hints.roots) {
    if (const SwitchId sw = graph.find(guid); sw != no_switch) roots.push_back(sw);
  }
  return roots;
}

}  // namespace osmlash
