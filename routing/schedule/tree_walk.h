// Spanning trees that lead from one escape tree to another. The turns of two consecutive ones must
// close no cycle together.
#pragma once

#include <optional>

#include "routing/cdg/escape_tree.h"

namespace osmlash {

// Both trees span the graph. Seen from the middle of `to`, the result agrees with it for at least
// one more level than `from` does, so the way is no longer than the radius of `to`.
EscapeTree next_tree(const SwitchGraph& graph, const EscapeTree& from, const EscapeTree& to);

struct TreeWish {
  const EscapeTree& model;    // its cables count as shorter than others,
  bool avoid = false;         // or as longer
  std::uint32_t variant = 0;  // picks the root and breaks ties
};

// Grows a spanning tree from cable to cable, nearest first. Empty if too few are admitted.
std::optional<EscapeTree> grow_tree(const SwitchGraph& graph, const TreeWish& wish,
                                    const EscapeTree::Admit& admit);

}  // namespace osmlash
