#include "fabric/host_order.h"

#include <algorithm>
#include <cstring>
#include <iterator>

namespace osmlash {

void sort_by_name(const Fabric& fabric, std::span<Endpoint> hosts) {
  std::ranges::stable_sort(hosts, [&](const Endpoint& a, const Endpoint& b) {
    const int order =
        strverscmp(fabric.nodes[a.port.node].name.c_str(), fabric.nodes[b.port.node].name.c_str());
    return order != 0 ? order < 0 : fabric.port(a.port).guid < fabric.port(b.port).guid;
  });
}

std::vector<Endpoint> hosts_by_name(const Fabric& fabric, const SwitchGraph& graph) {
  std::vector<Endpoint> hosts;
  hosts.reserve(graph.host_count);
  std::ranges::copy_if(graph.endpoints, std::back_inserter(hosts), &Endpoint::is_host);
  sort_by_name(fabric, hosts);
  return hosts;
}

}  // namespace osmlash
