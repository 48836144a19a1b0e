#pragma once

#include <string>

#include "plugin/opensm/opensm.h"

namespace osmlash {

// The text of osmlash-lanes.dump for the routing in force, whichever engine made it. The caller
// holds the subnet's lock.
std::string format_lanes_in_force(osm_opensm_t& osm);

}  // namespace osmlash
