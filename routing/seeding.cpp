#include "routing/seeding.h"

#include <algorithm>
#include <tuple>

namespace osmlash {
namespace {

// Routes on each turn, not counting those for which it is free.
IdVector<TurnId, std::int32_t> count_binding_routes(Draft& draft) {
  const LayerShape& shape = draft.layers->shape();
  if (shape.with_entry_lane == 0) return draft.loads.counts().on_turn;
  IdVector<TurnId, std::int32_t> routes(draft.turns->size());
  const Senders& senders = draft.loads.senders();
  Senders passing;
  for (const Destination& destination : draft.destinations) {
    const Tree& tree = draft.read(destination);
    passing.assign(senders.size(), 0);
    for (const SwitchId sw : tree.inward()) {
      const SwitchId parent = tree.parent[sw];
      passing[parent] += passing[sw] + senders[sw];
      if (passing[sw] == 0 || parent == tree.root) continue;
      routes[draft.turns->id(tree.via[parent], tree.via[sw])] +=
          passing[sw] * destination.receivers;
    }
  }
  return routes;
}

}  // namespace

double seed_layer(Draft& draft, double give_up) {
  const SwitchGraph& graph = *draft.graph;
  const auto routes = count_binding_routes(draft);
  std::vector<std::tuple<std::int32_t, LinkId, LinkId>> busiest_first;
  for (const LinkId first : graph.links.ids()) {
    for (const LinkId second : graph.links_from(graph.links[first].to)) {
      const std::int32_t count = routes[draft.turns->id(first, second)];
      if (count > 0) busiest_first.emplace_back(-count, first, second);
    }
  }
  std::ranges::sort(busiest_first);

  const auto hops = static_cast<double>(std::max<std::int64_t>(1, draft.loads.hops()));
  double refused = 0;
  for (const auto& [minus_count, first, second] : busiest_first) {
    if (!draft.layers->admit(first, second, 0)) refused -= minus_count / hops;
    if (refused > give_up) break;
  }
  return refused;
}

}  // namespace osmlash
