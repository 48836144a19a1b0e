#include "plugin/routing/routable_fabric.h"

namespace osmlash {

Snapshot routable_snapshot(osm_opensm_t& osm) {
  Snapshot snapshot = take_snapshot(osm);
  // A switch without SL2VL tables can offer routing only one VL.
  for (const NodeId id : snapshot.nodes.ids()) {
    Node& node = snapshot.fabric.nodes[id];
    const osm_physp_t* management = node.is_switch() ? snapshot.physp({id, {}}) : nullptr;
    if (management == nullptr || management->port_info.base_lid == 0) continue;
    if ((management->port_info.capability_mask & IB_PORT_CAP_HAS_SL_MAP) != 0) continue;
    for (Port& port : node.ports) port.data_vls = 1;
  }
  return snapshot;
}

}  // namespace osmlash
