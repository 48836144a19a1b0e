#include "routing/passes/layers.h"

#include <algorithm>
#include <optional>

#include "base/limits.h"
#include "routing/passes/tree_search.h"

namespace osmlash {
namespace {

// Calls visit(first, second, layers) for each dependency that the paths make.
template <class Visit>
void for_each_dependency(const Paths& paths, const Layering& layering, Visit visit) {
  TreeReader reader(paths.network->graph);
  TreeDependencies dependencies;
  for (const Destination& to : paths.destinations) {
    dependencies.for_each(reader.read(paths.column(to), to.root),
                          layering.pair_layers.with(to.root), layering.scheme, visit);
  }
}

Layering fresh_layering(const Paths& paths, LayerScheme scheme, ChannelOrder& ranks) {
  const Network& network = *paths.network;
  Layering layering{scheme, PairLayers(network.graph.switches.size(), scheme), {}};
  for (const auto& order :
       orders_for_layers(network.graph, network.distances, paths.loads.senders(), scheme.count)) {
    layering.escape_trees.push_back(EscapeTree::along(network.graph, order));
    ranks.push_back(up_down_ranks(network.graph, order));
  }
  return layering;
}

}  // namespace

Layers::Layers(const Network& network, Layering layering, const ChannelOrder& order)
    : Layering(std::move(layering)), cdg(network, scheme, order) {
  try_add_escape_turns(network.graph);
}

Layers Layers::empty(const Paths& paths, LayerScheme scheme, const EscapeTree* given) {
  ChannelOrder ranks;
  Layering layering = fresh_layering(paths, scheme, ranks);
  if (given != nullptr) layering.escape_trees.front() = *given;
  return {*paths.network, std::move(layering), ranks};
}

bool Layers::try_add_escape_turns(const SwitchGraph& graph) {
  bool all = true;
  for (const Layer layer : LayersIn{scheme.all()}) {
    escape_trees[layer].for_each_turn(graph, [&](LinkId first, LinkId second) {
      all = all && cdg.try_add(first, second, only(layer));
    });
  }
  return all;
}

void Layers::renew_search_budget(const Paths& paths) {
  cdg.allow_steps(limits::search_steps_per_pass +
                  4 * std::uint64_t{paths.destinations.size()} * paths.network->graph.links.size());
}

Layers widen(const Paths& paths, const Layers& single, LayerScheme scheme) {
  ChannelOrder ranks;
  Layering layering = fresh_layering(paths, scheme, ranks);
  layering.escape_trees.front() = single.escape_trees.front();
  ranks.front() = single.cdg.order().front();
  Layers layers(*paths.network, std::move(layering), ranks);
  layers.renew_search_budget(paths);
  for_each_dependency(paths, layers, [&](LinkId first, LinkId second, LayerSet set) {
    layers.cdg.try_add(first, second, set);
  });
  return layers;
}

void balance_in_layers(Paths& paths, Layers& layers, std::span<const Destination> destinations,
                       float focus, LastResort last_resort) {
  const SwitchGraph& graph = paths.network->graph;
  layers.renew_search_budget(paths);
  std::optional<ReturnRoutes> return_routes;
  if (paths.granularity == Granularity::PerSwitch && layers.scheme.count > 1) {
    return_routes.emplace(paths, layers.cdg);
  }
  LayeredTree tree(*paths.network, paths.loads, layers.cdg, focus);
  TreeSearch search(graph, layers.escape_trees.front(), tree);
  TreeReader reader(graph);
  TreeDependencies dependencies;
  for (const Destination& destination : destinations) {
    const SwitchId root = destination.root;
    const SinkTree& old = reader.read(paths.column(destination), root);
    paths.loads.add(old, -destination.receivers);
    TreeGoal goal{root, layers.pair_layers.with(root)};
    // Or a switch could take a link that suits only its own hosts, and strand those behind it.
    if (layers.scheme.has_entry_vl())
      goal.transit = dependencies.of(old, goal.layer_of, layers.scheme);
    if (return_routes) goal.return_routes = &*return_routes;

    paths.place(destination,
                search.grow(goal, last_resort == LastResort::PresentRoute ? &old : nullptr));
    if (!return_routes) continue;
    for (const SwitchId sw : tree.sink_tree().branches()) {
      layers.pair_layers.set(root, sw, tree.layer_of(sw));
    }
  }
}

void drop_unused_dependencies(const Paths& paths, Layers& layers) {
  const Turns& turns = paths.network->turns;
  TurnLayers used(turns.size());
  for (const Layer layer : LayersIn{layers.scheme.all()}) {
    layers.escape_trees[layer].for_each_turn(
        paths.network->graph, [&](LinkId a, LinkId b) { used[turns.id(a, b)] |= only(layer); });
  }
  for_each_dependency(paths, layers,
                      [&](LinkId a, LinkId b, LayerSet set) { used[turns.id(a, b)] |= set; });
  layers.cdg.keep_only(used);
}

// These carry little traffic, so they cost no search and count as no load.
void route_switch_lids(Paths& paths, Layers& layers) {
  const SwitchGraph& graph = paths.network->graph;
  layers.cdg.allow_steps(0);
  LayeredTree tree(*paths.network, paths.loads, layers.cdg, tuning::no_focus);
  TreeSearch search(graph, layers.escape_trees.front(), tree);
  for (const SwitchId root : graph.switches.ids()) {
    Lid model = first_host_lid(graph, root);
    for (const Endpoint& endpoint : graph.endpoints_at(root)) {
      if (endpoint.is_host()) continue;
      if (model == Lid{0}) {
        model = endpoint.base_lid;
        paths.place({root, model, 0}, search.grow({root, layers.pair_layers.with(root)}));
      }
      for (const Lid lid : endpoint.lids()) paths.copy_routes(root, model, lid);
    }
  }
}

Routing finish(Paths paths, Layers layers, double stretch) {
  ChannelOrder order = layers.cdg.order();
  return {std::move(paths.forwarding), std::move<Layering&>(layers), std::move(order), stretch};
}

}  // namespace osmlash
