#include "routing/passes/seeding.h"

#include <algorithm>
#include <tuple>

namespace osmlash {
namespace {

// Routes on each turn, not counting those for which it is the first.
IdVector<TurnId, std::int32_t> count_passing_routes(const Paths& paths) {
  const Turns& turns = paths.network->turns;
  IdVector<TurnId, std::int32_t> routes(turns.size());
  const Senders& senders = paths.loads.senders();
  TreeReader reader(paths.network->graph);
  Senders passing;
  for (const Destination& destination : paths.destinations) {
    const SinkTree& tree = reader.read(paths.column(destination), destination.root);
    passing.assign(senders.size(), 0);
    for (const SwitchId sw : tree.inward()) {
      const SwitchId parent = tree.parent[sw];
      passing[parent] += passing[sw] + senders[sw];
      if (passing[sw] == 0 || parent == tree.root) continue;
      routes[turns.id(tree.via[parent], tree.via[sw])] += passing[sw] * destination.receivers;
    }
  }
  return routes;
}

}  // namespace

double seed_layer(const Paths& paths, Layers& layers, double give_up) {
  const auto routes =
      layers.scheme.has_entry_vl() ? count_passing_routes(paths) : paths.loads.counts().on_turn;
  std::vector<std::tuple<std::int32_t, LinkId, LinkId>> busiest_first;
  paths.network->for_each_turn([&](LinkId first, LinkId second, TurnId turn) {
    if (routes[turn] > 0) busiest_first.emplace_back(-routes[turn], first, second);
  });
  std::ranges::sort(busiest_first);

  layers.renew_search_budget(paths);
  const auto hops = static_cast<double>(std::max<std::int64_t>(1, paths.loads.hops()));
  double refused = 0;
  for (const auto& [minus_count, first, second] : busiest_first) {
    if (!layers.cdg.try_add(first, second, only(0))) refused -= minus_count / hops;
    if (refused > give_up) break;
  }
  return refused;
}

}  // namespace osmlash
