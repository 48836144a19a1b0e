#include "routing/repair/survey.h"

#include <algorithm>
#include <functional>

#include "base/parallel.h"
#include "routing/model/tuning.h"

namespace osmlash {
namespace {

Survey read_routes(Paths& paths, const Layering* layering,
                   std::span<const Destination> destinations) {
  const Network& network = *paths.network;
  const SwitchGraph& graph = network.graph;
  IdVector<SwitchId, std::ptrdiff_t> out_of_reach;
  for (const SwitchId sw : graph.switches.ids()) {
    out_of_reach.push_back(std::ranges::count(network.distances.from(sw), unreachable));
  }
  const Senders senders = paths.loads.senders();
  const std::size_t threads = network.threads_for(destinations.size());
  std::vector<Survey> parts(threads);
  std::vector<LoadCounts> counts(threads);
  run_in_parallel(threads, [&](std::size_t thread) {
    Survey part{TurnLayers(layering != nullptr ? network.turns.size() : 0),
                IdVector<Lid, std::uint8_t>(graph.lid_limit)};
    LinkLoads loads(network, senders);
    TreeReader reader(graph);
    TreeDependencies dependencies;
    const std::size_t last = destinations.size() * (thread + 1) / threads;
    for (std::size_t i = destinations.size() * thread / threads; i < last; ++i) {
      const Destination& to = destinations[i];
      const SinkTree& tree = reader.read(paths.column(to), to.root);
      part.delivered += loads.add(tree, to.receivers);
      part.incomplete[to.lid] =
          std::ssize(tree.order) + out_of_reach[to.root] < std::ssize(senders);
      if (layering == nullptr) continue;
      dependencies.for_each(tree, layering->pair_layers.with(to.root), layering->scheme,
                            [&](LinkId a, LinkId b, LayerSet set) {
                              part.dependencies[network.turns.id(a, b)] |= set;
                            });
    }
    parts[thread] = std::move(part);
    counts[thread] = std::move(loads).take_counts();
  });
  const auto merge = [](auto& into, const auto& from, auto operation) {
    std::ranges::transform(into, from, into.begin(), operation);
  };
  for (std::size_t i = 1; i < threads; ++i) {
    merge(parts[0].dependencies, parts[i].dependencies, std::bit_or<LayerSet>{});
    merge(parts[0].incomplete, parts[i].incomplete, std::bit_or<std::uint8_t>{});
    parts[0].delivered += parts[i].delivered;
    merge(counts[0].on_link, counts[i].on_link, std::plus{});
    merge(counts[0].on_turn, counts[i].on_turn, std::plus{});
    merge(counts[0].trees, counts[i].trees, std::plus{});
  }
  paths.loads.set_counts(std::move(counts[0]));
  return std::move(parts[0]);
}

}  // namespace

std::vector<Destination> all_destinations(const Paths& paths) {
  std::vector<Destination> all = paths.destinations;
  for (const Endpoint& endpoint : paths.network->graph.endpoints) {
    if (endpoint.is_host()) continue;
    for (const Lid lid : endpoint.lids()) all.push_back({endpoint.at, lid, 0});
  }
  return all;
}

Survey survey(Paths& paths, const Layering& layering, std::span<const Destination> destinations) {
  return read_routes(paths, &layering, destinations);
}

Survey survey_loads(Paths& paths) { return read_routes(paths, nullptr, paths.destinations); }

std::vector<Break> add_dependencies(const Paths& paths, const TurnLayers& dependencies,
                                    ChannelDependencyGraph& cdg) {
  const Network& network = *paths.network;
  const auto& on_turn = paths.loads.counts().on_turn;
  std::vector<Break> refused;
  if (dependencies.empty()) return refused;
  for (const bool loaded : {true, false}) {
    // Those that need no search go first, and then the busiest.
    std::vector<std::tuple<std::int32_t, LinkId, LinkId>> searched;
    network.for_each_turn([&](LinkId first, LinkId second, TurnId turn) {
      if (dependencies[turn] == 0 || (on_turn[turn] > 0) != loaded) return;
      if (cdg.ascends(first, second, dependencies[turn])) {
        cdg.try_add(first, second, dependencies[turn]);
      } else {
        searched.emplace_back(-on_turn[turn], first, second);
      }
    });
    std::ranges::sort(searched);
    for (const auto& [minus_routes, first, second] : searched) {
      if (cdg.try_add(first, second, dependencies[network.turns.id(first, second)])) continue;
      refused.push_back(Break::of_turn(network.graph, first, second));
    }
  }
  return refused;
}

}  // namespace osmlash
