// OpenSM's subnet as the controller takes it. The caller holds the subnet's lock.
#pragma once

#include "controller/devices.h"
#include "maintenance/part.h"
#include "plugin/opensm/opensm.h"

namespace osmlash {

Subnet read_subnet(osm_opensm_t& osm);

// Null if OpenSM has no such port.
osm_physp_t* physp_at(osm_subn_t& subnet, Place place);
// Changes when a node is renamed, which raises no event.
std::size_t hash_of_names(const osm_subn_t& subnet);

}  // namespace osmlash
