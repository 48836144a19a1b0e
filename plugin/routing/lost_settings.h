#pragma once

#include <string>
#include <vector>

#include "engine/plan.h"
#include "plugin/opensm/opensm.h"

namespace osmlash {

// A sentence for each of OpenSM's settings that the operator made, and that does nothing under this
// plan. Those on SL2VL and arbitration with -Q are the LaneMap's. The caller holds the subnet's
// lock.
std::vector<std::string> describe_lost_settings(const osm_subn_t& subnet, const Plan& plan);

}  // namespace osmlash
