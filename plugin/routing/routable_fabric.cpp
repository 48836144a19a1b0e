#include "plugin/routing/routable_fabric.h"

#include "plugin/opensm/snapshot.h"

namespace osmlash {

Fabric routable_fabric(osm_opensm_t& osm) {
  Snapshot snapshot = take_snapshot(osm);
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

std::vector<PortRef> unhealthy_ports(osm_subn_t& subnet, const Fabric& fabric) {
  std::vector<PortRef> ports;
  for (const NodeId id : fabric.nodes.ids()) {
    osm_node_t* node = osm_get_node_by_guid(&subnet, cl_hton64(raw(fabric.nodes[id].guid)));
    for (const PortNumber number : fabric.nodes[id].ports.ids()) {
      if (node == nullptr || !fabric.port({id, number}).peer) continue;
      const osm_physp_t* physp = osm_node_get_physp_ptr(node, raw(number));
      if (physp != nullptr && osm_physp_is_healthy(physp) == FALSE) ports.push_back({id, number});
    }
  }
  return ports;
}

}  // namespace osmlash
