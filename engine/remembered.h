#pragma once

#include "fabric/tables.h"
#include "routing/repair/matching.h"

namespace osmlash {

// The fabric in sight, with the switches, cables and hosts of an earlier one that still have their
// ports free. A remembered port whose LID is taken gets another. Nothing is remembered past
// limits::max_switches or the last LID.
Fabric with_remembered(const RoutedFabric& seen, const Fabric& old_fabric,
                       const SwitchGraph& old_graph, const Matching& match);

}  // namespace osmlash
