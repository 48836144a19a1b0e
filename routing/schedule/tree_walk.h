// A way from one escape tree to another, on which the turns of two consecutive trees close no
// cycle.
#pragma once

#include "routing/cdg/escape_tree.h"

namespace osmlash {

// Both trees span the graph. Seen from the middle of `to`, the result agrees with it for at least
// one more level than `from` does, so the way is no longer than the radius of `to`.
EscapeTree next_tree(const SwitchGraph& graph, const EscapeTree& from, const EscapeTree& to);

}  // namespace osmlash
