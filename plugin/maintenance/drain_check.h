// "Safe to pull" rests on what the switches have acknowledged, not on what routing meant to send.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "maintenance/drains.h"
#include "plugin/opensm/opensm.h"

namespace osmlash {

// A sentence for each drained part to which some switch still forwards a host's LID. The caller
// holds the subnet's lock.
std::vector<std::string> drains_still_in_use(osm_subn_t& subnet, std::span<const Drain> drains);

}  // namespace osmlash
