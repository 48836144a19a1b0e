#include "routing/schedule/tree_walk.h"

#include <algorithm>

namespace osmlash {

// A new cable closes a ring. The gap in that ring moves along it, to a cable that is to go.
std::vector<CableSwap> walk_between(const SwitchGraph& graph, EscapeTree from,
                                    const EscapeTree& to) {
  std::vector<CableSwap> swaps;
  SinkTree rooted(graph);
  const auto stays = [&](LinkId link) { return to.contains[link] != 0; };
  for (const LinkId added : graph.links.ids()) {
    if (!stays(added) || from.contains[added] != 0) continue;
    from.root_at(graph, graph.links[added].from, rooted);
    std::vector<LinkId> ring;
    for (SwitchId sw = graph.links[added].to; sw != rooted.root; sw = rooted.parent[sw]) {
      ring.push_back(rooted.via[sw]);
    }
    if (std::find_if_not(ring.rbegin(), ring.rend(), stays) - ring.rbegin() <
        std::ranges::find_if_not(ring, stays) - ring.begin()) {
      std::ranges::reverse(ring);
    }
    for (LinkId gap = added; const LinkId next : ring) {
      swaps.push_back({gap, next});
      swaps.back().apply(graph, from);
      if (!stays(gap = next)) break;
    }
  }
  return swaps;
}

}  // namespace osmlash
