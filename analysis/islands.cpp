#include "analysis/islands.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "fabric/components.h"
#include "fabric/host_order.h"
#include "fabric/io/hostlist.h"
#include "fabric/io/node_names.h"

namespace osmlash {

std::vector<Island> find_islands(const SwitchGraph& graph) {
  Components<SwitchId> joined(graph.switches.size());
  for (const Link& link : graph.links) joined.join(link.from, link.to);
  std::map<SwitchId, Island> by_leader;
  for (const SwitchId sw : graph.switches.ids()) {
    Island& island = by_leader[joined.leader(sw)];
    island.switches.push_back(sw);
    for (const Endpoint& end : graph.endpoints_at(sw)) {
      if (end.is_host()) island.hosts.push_back(end.port);
    }
  }
  std::vector<Island> islands;
  for (auto& [leader, island] : by_leader) {
    if (!island.hosts.empty()) islands.push_back(std::move(island));
  }
  std::ranges::stable_sort(islands, std::greater{}, [](const Island& island) {
    return std::pair(island.hosts.size(), island.switches.size());
  });
  return islands;
}

std::uint64_t count_cut_off_pairs(std::span<const Island> islands) {
  std::uint64_t pairs = 0;
  std::uint64_t earlier = 0;
  for (const Island& island : islands) {
    pairs += 2 * earlier * island.hosts.size();
    earlier += island.hosts.size();
  }
  return pairs;
}

std::vector<PortRef> hosts_lost(const Fabric& before, const Fabric& after) {
  std::set<Guid> left;
  for (const Endpoint& end : SwitchGraph(after).endpoints) left.insert(after.port(end.port).guid);
  std::vector<PortRef> lost;
  for (const Endpoint& end : SwitchGraph(before).endpoints) {
    if (end.is_host() && !left.contains(before.port(end.port).guid)) lost.push_back(end.port);
  }
  return lost;
}

std::string hostlist_of(const Fabric& fabric, std::span<const PortRef> hosts) {
  const OwnNames own_names(fabric);
  std::map<std::string_view, std::ptrdiff_t> unlisted_ports;
  for (const Node& node : fabric.nodes) {
    unlisted_ports[server_of(node)] +=
        std::ranges::count_if(node.ports, [](const Port& port) { return port.peer.has_value(); });
  }
  for (const PortRef host : hosts) --unlisted_ports[server_of(fabric.nodes[host.node])];

  std::map<std::string, std::vector<std::string>> by_adapter;
  for (const PortRef host : hosts) {
    const Node& node = fabric.nodes[host.node];
    const std::string_view server = server_of(node);
    if (server.empty() || !own_names.has(host.node)) {
      by_adapter[""].push_back(hex_of(node.guid));
    } else if (unlisted_ports[server] == 0) {
      by_adapter[""].emplace_back(server);
    } else {
      by_adapter[node.name.substr(node.name.find(server) + server.size())].emplace_back(server);
    }
  }
  std::string text;
  for (auto& [adapter, servers] : by_adapter) {
    std::ranges::sort(servers, [](const std::string& a, const std::string& b) {
      return strverscmp(a.c_str(), b.c_str()) < 0;
    });
    servers.erase(std::unique(servers.begin(), servers.end()), servers.end());
    text.append(text.empty() ? "" : ", ").append(compress_hostlist(servers)).append(adapter);
  }
  return text;
}

}  // namespace osmlash
