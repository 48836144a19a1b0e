// Copies OpenSM's view of the subnet into a Fabric.
#pragma once

#include "fabric/fabric.h"
#include "plugin/opensm.h"

namespace osmlash {

struct Snapshot {
  Fabric fabric;
  IdVector<NodeId, osm_node_t*> nodes;  // valid only while the subnet's lock is held

  osm_physp_t* physp(PortRef at) const {
    return osm_node_get_physp_ptr(nodes[at.node], raw(at.port));
  }
};

// The caller holds the subnet's lock. A cable counts only if each end knows the other.
Snapshot take_snapshot(osm_opensm_t& osm);

}  // namespace osmlash
