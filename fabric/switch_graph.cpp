#include "fabric/switch_graph.h"

#include <algorithm>

#include "base/limits.h"

namespace osmlash {
namespace {

void add_switches(SwitchGraph& graph, const Fabric& fabric) {
  for (const NodeId id : fabric.nodes.ids()) {
    const Node& node = fabric.nodes[id];
    if (!node.is_switch()) continue;
    Switch& sw = graph.switches.emplace_back();
    sw.node = id;
    sw.guid = node.guid;
    sw.link_at.assign(node.ports.size(), no_link);
  }
  std::ranges::stable_sort(graph.switches, {}, &Switch::guid);
  graph.switch_of.assign(fabric.nodes.size(), no_switch);
  for (const SwitchId id : graph.switches.ids()) graph.switch_of[graph.switches[id].node] = id;
}

void add_links(SwitchGraph& graph, const Fabric& fabric) {
  std::size_t ports = 0;
  for (const Switch& sw : graph.switches) ports += sw.link_at.size();
  graph.links.reserve(ports);
  for (const SwitchId id : graph.switches.ids()) {
    Switch& sw = graph.switches[id];
    sw.first_link = static_cast<std::uint32_t>(graph.links.size());
    for (const PortNumber number : sw.link_at.ids()) {
      const Port& port = fabric.port({sw.node, number});
      if (!port.peer) continue;
      const SwitchId to = graph.switch_of[port.peer->node];
      if (to == no_switch || to == id) continue;
      sw.link_at[number] = static_cast<LinkId>(graph.links.size());
      graph.links.push_back({id, to, no_link, number, port.peer->port, port.data_vls, port.mbps});
      ++sw.link_count;
    }
  }
  for (Link& link : graph.links) link.reverse = graph.switches[link.to].link_at[link.to_port];
}

void add_endpoints(SwitchGraph& graph, const Fabric& fabric) {
  std::vector<bool> taken(limits::max_unicast_lid + 1);
  for (const SwitchId id : graph.switches.ids()) {
    Switch& sw = graph.switches[id];
    sw.first_endpoint = static_cast<std::uint32_t>(graph.endpoints.size());
    for (const PortNumber number : sw.link_at.ids()) {
      PortRef end{sw.node, number};
      if (number != PortNumber{0}) {
        const auto peer = fabric.port(end).peer;
        if (!peer || fabric.nodes[peer->node].is_switch()) continue;
        end = *peer;
      }
      const Port& port = fabric.port(end);
      const auto count = static_cast<std::uint16_t>(1U << (port.lmc & 7U));
      const std::size_t limit = std::size_t{raw(port.lid)} + count;
      if (port.lid == Lid{0} || limit > taken.size()) continue;
      const auto first = taken.begin() + raw(port.lid);
      if (std::find(first, first + count, true) != first + count) continue;
      std::fill(first, first + count, true);
      Endpoint& added =
          graph.endpoints.emplace_back(Endpoint{end, id, number, port.lid, count, port.mbps});
      added.computes = fabric.nodes[end.node].is_host();
      ++sw.endpoint_count;
      if (added.is_adapter()) ++sw.adapter_count;
      if (added.is_host()) ++sw.host_count;
      graph.lid_limit = std::max(graph.lid_limit, limit);
    }
    graph.host_count += sw.host_count;
  }
}

}  // namespace

SwitchGraph::SwitchGraph(const Fabric& fabric) {
  add_switches(*this, fabric);
  add_links(*this, fabric);
  add_endpoints(*this, fabric);
}

SwitchId SwitchGraph::find(Guid guid) const {
  const auto found = std::ranges::lower_bound(switches, guid, {}, &Switch::guid);
  return found != switches.end() && found->guid == guid ? switch_of[found->node] : no_switch;
}

std::size_t SwitchGraph::lid_count() const {
  std::size_t count = 0;
  for (const Endpoint& endpoint : endpoints) count += endpoint.lid_count;
  return count;
}

IdVector<SwitchId, std::uint16_t> distances_from(const SwitchGraph& graph, SwitchId origin) {
  IdVector<SwitchId, std::uint16_t> distance(graph.switches.size(), unreachable);
  std::vector<SwitchId> queue;
  queue.reserve(distance.size());
  queue.push_back(origin);
  distance[origin] = 0;
  for (std::size_t i = 0; i < queue.size() && queue.size() < distance.size(); ++i) {
    const auto next_distance = static_cast<std::uint16_t>(distance[queue[i]] + 1);
    for (const LinkId link : graph.links_from(queue[i])) {
      const SwitchId next = graph.links[link].to;
      if (distance[next] != unreachable) continue;
      distance[next] = next_distance;
      queue.push_back(next);
    }
  }
  return distance;
}

}  // namespace osmlash
