#include "engine/ranks.h"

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
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    const unsigned rail = ports_of_server[server_of(fabric.nodes[hosts[i].port.node])]++;
    on_switch[hosts[i].at].emplace_back(rail, i);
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

}  // namespace

RankedHosts rank_hosts(const RoutedFabric& routed, const TreeHints& hints) {
  std::vector<Endpoint> hosts = leaf_by_leaf(routed.fabric, routed.graph);
  const auto in_order = position_in(routed.fabric, hints.order);
  if (!hints.order.empty()) std::ranges::stable_sort(hosts, {}, std::cref(in_order));
  const auto as_compute = position_in(routed.fabric, hints.compute_nodes);
  const auto as_io = position_in(routed.fabric, hints.io_nodes);
  RankedHosts ranked;
  for (const Endpoint& host : hosts) {
    const bool computes =
        (hints.compute_nodes.empty() || as_compute(host) < hints.compute_nodes.size()) &&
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
