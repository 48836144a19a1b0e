// Takes over the old routes and their layers, mends the escape trees, and then reroutes.
#include "routing/repair/repair.h"

#include <algorithm>

#include "routing/repair/inheritance.h"
#include "routing/repair/reroute.h"

namespace osmlash {
namespace {

bool any_turn(LinkId /*first*/, LinkId /*second*/) { return true; }

EscapeTree::Remoteness distances_from_breaks(const Network& network,
                                             std::span<const Break> breaks) {
  EscapeTree::Remoteness nearest(network.graph.switches.size(), unreachable);
  for (const Break& step : breaks) {
    std::ranges::transform(nearest, network.distances.from(step.at), nearest.begin(),
                           std::ranges::min);
  }
  return nearest;
}

// Hosts come first, as they get the first claim on turns.
std::vector<Destination> all_destinations(const Paths& paths) {
  std::vector<Destination> all = paths.destinations;
  for (const Endpoint& endpoint : paths.network->graph.endpoints) {
    if (endpoint.is_host()) continue;
    for (const Lid lid : endpoint.lids()) all.push_back({endpoint.at, lid, 0});
  }
  return all;
}

// Counts the loads of the routes that are whole, and returns their dependencies.
TurnLayers recount(Paths& paths, const Layering& layering, Damage& damage) {
  const Network& network = *paths.network;
  damage.loads_count_broken_routes = false;
  paths.loads = LinkLoads(network, paths.loads.senders());
  IdVector<SwitchId, std::ptrdiff_t> out_of_reach;
  for (const SwitchId sw : network.graph.switches.ids()) {
    out_of_reach.push_back(std::ranges::count(network.distances.from(sw), unreachable));
  }
  TurnLayers used(network.turns.size());
  TreeReader reader(network.graph);
  TreeDependencies dependencies;
  for (const Destination& to : all_destinations(paths)) {
    const SinkTree& tree = reader.read(paths.column(to), to.root);
    paths.loads.add(tree, to.receivers);
    dependencies.for_each(
        tree, layering.pair_layers.with(to.root), layering.scheme,
        [&](LinkId a, LinkId b, LayerSet set) { used[network.turns.id(a, b)] |= set; });
    damage.incomplete[raw(to.lid)] =
        std::ssize(tree.order) + out_of_reach[to.root] < std::ssize(out_of_reach);
  }
  return used;
}

// The turns of routes between hosts go in first, so that a clash falls on the switches' routes.
// Each turn that is refused becomes a break.
void add_dependencies(const Paths& paths, const TurnLayers& used, Layers& layers, Damage& damage) {
  const auto& links = paths.network->graph.links;
  std::erase_if(damage.breaks, [](const Break& step) { return step.next_port != no_port; });
  for (const bool loaded : {true, false}) {
    paths.network->for_each_turn([&](LinkId first, LinkId second, TurnId turn) {
      if (used[turn] == 0 || (paths.loads.counts().on_turn[turn] > 0) != loaded) return;
      if (layers.cdg.try_add(first, second, used[turn])) return;
      const Link& outer = links[second];
      damage.breaks.push_back({outer.to, outer.to_port, outer.from, links[first].to_port});
    });
  }
}

// Returns whether the layers took all the new turns as they are.
bool reconnect_escape_trees(const SwitchGraph& graph, const EscapeTree::Remoteness& from_faults,
                            Layers& layers) {
  std::vector<EscapeTree>& trees = layers.escape_trees;
  const bool shared = std::ranges::count(trees, trees.front()) == std::ssize(trees);
  bool fitted = true;
  for (const Layer layer : LayersIn{shared ? only(0) : layers.scheme.all()}) {
    const LayerSet set = shared ? layers.scheme.all() : only(layer);
    const auto admit = [&](LinkId a, LinkId b) { return layers.cdg.try_add(a, b, set); };
    if (trees[layer].reconnect(graph, from_faults, admit)) continue;
    trees[layer].reconnect(graph, from_faults, any_turn);
    fitted = false;
  }
  if (shared) std::fill(trees.begin() + 1, trees.end(), trees.front());
  return fitted;
}

Routing repair_with(const Network& network, const Inheritance& old, EscapeTrees escape_trees) {
  Paths paths(network, Grain::PerLid);
  old.copy_entries(paths.forwarding);
  Layering layering = old.layering();
  Damage damage{old.lost_cables(), std::vector<bool>(network.graph.lid_limit), old.new_links()};
  const auto from_faults = distances_from_breaks(network, damage.breaks);
  if (escape_trees == EscapeTrees::Shared) {
    layering.escape_trees.front().reconnect(network.graph, from_faults, any_turn);
    layering.escape_trees.assign(layering.scheme.count, EscapeTree(layering.escape_trees.front()));
  }
  damage.loads_count_broken_routes = escape_trees == EscapeTrees::Separate && old.state_applies();
  TurnLayers used =
      damage.loads_count_broken_routes ? old.copy_state(paths) : recount(paths, layering, damage);

  Layers layers(network, std::move(layering), old.ranks());
  add_dependencies(paths, used, layers, damage);
  if (!reconnect_escape_trees(network.graph, from_faults, layers)) {
    // The escape trees come first, so the routes that clash with their new cables must move.
    if (damage.loads_count_broken_routes) used = recount(paths, layers, damage);
    layers = Layers(network, layers, old.ranks());
    add_dependencies(paths, used, layers, damage);
  }
  reroute(paths, layers, all_destinations(paths), damage);
  return finish(std::move(paths), std::move(layers));
}

}  // namespace

Routing repair(const SwitchGraph& graph, const SwitchGraph& old_graph, const Routing& old) {
  const Network network(graph);
  const Inheritance inheritance(graph, old_graph, old);
  try {
    return repair_with(network, inheritance, EscapeTrees::Separate);
  } catch (const NoEscape&) {
    // A tree that is in every layer suits any pair. More routes move, but no SL changes.
    return repair_with(network, inheritance, EscapeTrees::Shared);
  }
}

}  // namespace osmlash
