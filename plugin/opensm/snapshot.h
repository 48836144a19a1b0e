// Copies OpenSM's view of the subnet into a Fabric.
#pragma once

#include "fabric/fabric.h"
#include "fabric/tables.h"
#include "plugin/opensm/opensm.h"

namespace osmlash {

struct Snapshot {
  Fabric fabric;
  IdVector<NodeId, osm_node_t*> nodes;  // valid only while the subnet's lock is held
  std::vector<PortRef> unhealthy;       // cabled ports that OpenSM has marked after repeated traps

  osm_physp_t* physp(PortRef at) const {
    return osm_node_get_physp_ptr(nodes[at.node], raw(at.port));
  }
};

// The caller holds the subnet's lock. A cable counts only if each end knows the other.
Snapshot take_snapshot(osm_opensm_t& osm);

// The table that a port last acknowledged, all VL 0 until then.
std::optional<Sl2Vl> cached_sl2vl(const osm_physp_t* out, PortNumber in);

}  // namespace osmlash
