// What is decided once for a pair of switches: routes that ignore load. They serve the LIDs of
// switches, and those entries for a host that carry no other host's traffic.
#pragma once

#include "routing/trees/tree_order.h"

namespace osmlash {

// A switch that cannot climb to the destination follows the escape tree toward its root. Leaves
// the destination's own entry alone.
void write_default_routes(const FatTree& tree, const TreeOrder& order, SwitchId destination,
                          Column column);

// Must follow any change to such a column. Where the escape tree's root cannot climb to the
// destination either, it leads routes on along that tree for as far as they need it.
void lead_on_from_root(const FatTree& tree, const TreeOrder& order, SwitchId destination,
                       Column column);

}  // namespace osmlash
