// OpenSM reads a group's rate and MTU only when it creates the group. These follow later edits.
// The caller holds the subnet's lock.
#pragma once

#include "plugin/opensm/opensm.h"
#include "qos/partitions/guard.h"

namespace osmlash {

// Rewrites the groups that differ from the decision, and adds a note for each.
void update_groups(osm_opensm_t& osm, qos::Decision& decision);

// Only adds the notes, which say what the operator must do.
void note_outdated_groups(osm_opensm_t& osm, qos::Decision& decision);

}  // namespace osmlash
