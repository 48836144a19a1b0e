// Finds a way to a routing's entries on which no mix has a cycle of dependencies. It tries:
//
// 1. A channel order that is known. Only the LIDs that change are looked at.
// 2. Any order that the old and the new tables have in common.
// 3. An intermediate routing, on which the routes that clash with the new tables wait. A spanning
//    tree whose turns go with both tables guarantees one.
// 4. Further ones, which lead from a tree that goes with the old tables to the new escape tree.
// 5. Failing that, as with several layers, whatever moves of single entries and LIDs fit, from the
//    old tables forward and from the new ones backward. If a fault has left no tree that goes with
//    the old tables, the routes that clash with a mended one move aside.
// 6. The last resort: the LIDs that still clash lose their routes, and then get the new ones.
//
// docs/guarantee.md says why this ends.
#pragma once

#include "routing/schedule/reconfiguration.h"

namespace osmlash {

// What is known of the tables in force. Either part may be wrong or empty.
struct SearchHints {
  EscapeTree tree{};
  ChannelOrder order{};
};

// `during` has the VLs and SLs that hold meanwhile. Its escape trees are the parts of the goal's
// that multicast uses; the cables that it must leave beforehand are taken out. The goal has as many
// layers.
void schedule_entries(PartialSchedule& schedule, Layering& during, const Routing& goal,
                      const SearchHints& hints, unsigned threads);

// Changes nothing unless the tables can loop, and activates no cable. `ahead` gives an escape tree
// and a channel order to start from.
void break_loops(PartialSchedule& schedule, const Layering& during, const Routing& ahead,
                 OldLoops how, unsigned threads);

}  // namespace osmlash
