// Finds routes for the orphans of a fault, and moves no other. It looks only at them, at their
// neighbours, and at the routes of those.
#pragma once

#include "routing/passes/tree_search.h"
#include "routing/repair/orphans.h"

namespace osmlash {

// The routes may be `detour` hops longer than the shortest, and more if nothing else fits. Leaves
// in `tree` as much as they need, and returns false if some orphans find no link. Costs that differ
// by less than `jitter_range` may be taken in either order.
bool try_reattach(const Network& network, const TreeGoal& goal, const Orphans& orphans,
                  unsigned detour, float jitter_range, TreeSearch& search, LayeredTree& tree);

}  // namespace osmlash
