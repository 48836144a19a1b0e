// What of OpenSM's subnet routing may use. The caller holds the subnet's lock.
#pragma once

#include "plugin/opensm/snapshot.h"

namespace osmlash {

Snapshot routable_snapshot(osm_opensm_t& osm);

}  // namespace osmlash
