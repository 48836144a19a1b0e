// A way from one escape tree to another. Each step swaps two cables that meet at a switch. The
// turns of two such trees close no cycle together, since neither has the turn between those cables.
#pragma once

#include "routing/cdg/escape_tree.h"

namespace osmlash {

struct CableSwap {
  LinkId in;
  LinkId out;

  void apply(const SwitchGraph& graph, EscapeTree& tree) const {
    tree.add(graph, in);
    tree.remove(graph, out);
  }
};

// Both trees span the graph.
std::vector<CableSwap> walk_between(const SwitchGraph& graph, EscapeTree from,
                                    const EscapeTree& to);

}  // namespace osmlash
