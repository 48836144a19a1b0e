// What of OpenSM's subnet routing may use. The caller holds the subnet's lock.
#pragma once

#include <string>
#include <vector>

#include "fabric/fabric.h"
#include "plugin/opensm/opensm.h"

namespace osmlash {

// Without the cables that OpenSM has marked unhealthy, unless that would cut someone off.
Fabric routable_fabric(osm_opensm_t& osm);

// A sentence for each unhealthy port, on whether its cable is in use.
std::vector<std::string> describe_unhealthy_ports(osm_opensm_t& osm);

}  // namespace osmlash
