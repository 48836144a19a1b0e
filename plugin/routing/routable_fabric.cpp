#include "plugin/routing/routable_fabric.h"

#include <fmt/core.h>

#include <algorithm>

#include "fabric/avoid.h"
#include "plugin/opensm/snapshot.h"

namespace osmlash {
namespace {

std::vector<PortRef> unhealthy_ports(const Snapshot& snapshot) {
  std::vector<PortRef> ports;
  for (const NodeId id : snapshot.nodes.ids()) {
    for (const PortNumber number : snapshot.fabric.nodes[id].ports.ids()) {
      const PortRef at{id, number};
      if (snapshot.fabric.port(at).peer && osm_physp_is_healthy(snapshot.physp(at)) == FALSE) {
        ports.push_back(at);
      }
    }
  }
  return ports;
}

bool has_unhealthy_port(osm_node_t* node) {
  return std::ranges::any_of(std::span(+node->physp_table, node->physp_tbl_size), [](auto& port) {
    return osm_physp_is_valid(&port) != FALSE && osm_physp_is_healthy(&port) == FALSE;
  });
}

void leave_out(Fabric& fabric, const std::vector<PortRef>& suspects) {
  if (suspects.empty()) return;
  for (const PortRef end : avoidable_cables(fabric, suspects)) fabric.disconnect(end);
}

}  // namespace

Fabric routable_fabric(osm_opensm_t& osm) {
  Snapshot snapshot = take_snapshot(osm);
  leave_out(snapshot.fabric, unhealthy_ports(snapshot));
  // A switch without SL2VL tables can offer routing only one VL.
  for (const NodeId id : snapshot.nodes.ids()) {
    Node& node = snapshot.fabric.nodes[id];
    const osm_physp_t* management = node.is_switch() ? snapshot.physp({id, {}}) : nullptr;
    if (management == nullptr || management->port_info.base_lid == 0) continue;
    if ((management->port_info.capability_mask & IB_PORT_CAP_HAS_SL_MAP) != 0) continue;
    for (Port& port : node.ports) port.data_vls = 1;
  }
  return std::move(snapshot.fabric);
}

std::vector<std::string> describe_unhealthy_ports(osm_opensm_t& osm) {
  if (std::ranges::none_of(items_of<osm_node_t>(osm.subn.node_guid_tbl), has_unhealthy_port))
    return {};
  Snapshot snapshot = take_snapshot(osm);
  const std::vector<PortRef> ports = unhealthy_ports(snapshot);
  leave_out(snapshot.fabric, ports);
  std::vector<std::string> sentences;
  for (const PortRef at : ports) {
    const Node& node = snapshot.fabric.nodes[at.node];
    sentences.push_back(fmt::format("OpenSM has marked port {} of \"{}\" ({:#018x}) unhealthy; {}",
                                    raw(at.port), node.name, raw(node.guid),
                                    node.ports[at.port].peer
                                        ? "its cable stays in use, since there is no other way"
                                        : "routes avoid its cable"));
  }
  return sentences;
}

}  // namespace osmlash
