// "Safe to pull" rests on what the switches have acknowledged, not on what routing meant to send.
#pragma once

#include <span>

#include "maintenance/drains.h"
#include "plugin/opensm/opensm.h"

namespace osmlash {

// Marks each drained part to which some switch still forwards a host's LID. The caller holds the
// subnet's lock.
void mark_drains_in_use(osm_subn_t& subnet, std::span<Drain> drains);

}  // namespace osmlash
