#include "qos/partitions/subnet.h"

#include <algorithm>

namespace osmlash::qos {

Inventory::Inventory(const Fabric& fabric) {
  for (const Node& node : fabric.nodes) {
    Adapter adapter{node.name, {}};
    if (node.is_switch()) adapter.ports.push_back(node.ports.front().guid);
    for (const Port& port : node.ports) {
      if (port.peer && !node.is_switch()) adapter.ports.push_back(port.guid);
    }
    ports.insert(adapter.ports.begin(), adapter.ports.end());
    if (!adapter.ports.empty()) nodes.emplace(node.guid, std::move(adapter));
  }
}

std::vector<HostPort> host_ports(const Fabric& fabric, unsigned assumed_mtu) {
  std::vector<HostPort> ports;
  for (const Node& node : fabric.nodes) {
    if (node.is_switch() || node.is_aggregation_node()) continue;
    for (const Port& port : node.ports) {
      if (!port.peer) continue;
      const Code* rate = rates().find_amount(port.mbps / 1000.0);
      const Code* mtu = mtus().find_amount(std::min(port.mtu, fabric.port(*port.peer).mtu));
      ports.push_back({port.guid, node.kind, node.name, rate != nullptr ? rate->number : 0,
                       mtu != nullptr ? mtu->number : assumed_mtu});
    }
  }
  return ports;
}

}  // namespace osmlash::qos
