#include "qos/partitions/subnet.h"

#include <algorithm>

namespace osmlash::qos {

std::vector<HostPort> host_ports(const Fabric& fabric, unsigned assumed_mtu) {
  std::vector<HostPort> ports;
  for (const Node& node : fabric.nodes) {
    if (node.is_switch()) continue;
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
