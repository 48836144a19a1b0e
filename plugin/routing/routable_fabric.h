// What of OpenSM's subnet routing may use. The caller holds the subnet's lock.
#pragma once

#include <vector>

#include "fabric/fabric.h"
#include "plugin/opensm/opensm.h"

namespace osmlash {

Fabric routable_fabric(osm_opensm_t& osm);

// The cabled ports that OpenSM has marked after repeated traps.
std::vector<PortRef> unhealthy_ports(osm_subn_t& subnet, const Fabric& fabric);

}  // namespace osmlash
