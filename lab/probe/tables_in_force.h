#pragma once

#include "fabric/tables.h"
#include "plugin/opensm/snapshot.h"

namespace osmlash::probe {

// The unicast tables that the devices acknowledged, and the SLs that the engine gives. An SL2VL
// table that was never sent counts as all VL0. The caller holds the subnet's lock.
Tables tables_in_force(osm_opensm_t& osm, const Snapshot& snapshot, const SwitchGraph& graph);

}  // namespace osmlash::probe
