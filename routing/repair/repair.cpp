// Takes over the old routes and their layers, mends the escape trees, and then reroutes.
#include "routing/repair/repair.h"

#include <algorithm>

#include "routing/repair/arrivals.h"
#include "routing/repair/reroute.h"
#include "routing/repair/survey.h"

namespace osmlash {
namespace {

// Separate ones leave room for shorter paths.
enum class EscapeTrees : std::uint8_t { Shared, Separate };

// Cables near the tree's own faults come first, as they clash with the fewest routes.
EscapeTree::Cost remoteness_from(const Network& network, std::span<const Break> breaks) {
  IdVector<SwitchId, std::uint16_t> nearest(network.graph.switches.size(), unreachable);
  for (const Break& step : breaks) {
    std::ranges::transform(nearest, network.distances.from(step.at), nearest.begin(),
                           std::ranges::min);
  }
  return [&links = network.graph.links, nearest = std::move(nearest)](LinkId link) {
    return nearest[links[link].from] + nearest[links[link].to];
  };
}

// Turns that ascend cannot clash with any route.
bool reconnect_in_order(const SwitchGraph& graph, const EscapeTree::Cost& cost, LayerSet set,
                        EscapeTree& tree, ChannelDependencyGraph& cdg) {
  return tree.reconnect(graph, cost, [&](std::span<const Turn> turns) {
    const auto ascends = [&](Turn turn) { return cdg.ascends(turn.first, turn.second, set); };
    return std::ranges::all_of(turns, ascends) && cdg.try_add_all(turns, set);
  });
}

// Returns whether the layers took all the new turns as they are.
bool reconnect_escape_trees(const SwitchGraph& graph, const EscapeTree::Cost& cost,
                            Layers& layers) {
  std::vector<EscapeTree>& trees = layers.escape_trees;
  const bool shared = std::ranges::count(trees, trees.front()) == std::ssize(trees);
  bool fitted = true;
  for (const Layer layer : LayersIn{shared ? only(0) : layers.scheme.all()}) {
    const LayerSet set = shared ? layers.scheme.all() : only(layer);
    const auto admit = [&](std::span<const Turn> turns) {
      return layers.cdg.try_add_all(turns, set);
    };
    if (reconnect_in_order(graph, cost, set, trees[layer], layers.cdg)) continue;
    if (trees[layer].reconnect(graph, cost, admit)) continue;
    trees[layer].reconnect(graph, cost, EscapeTree::admit_any);
    fitted = false;
  }
  if (shared) std::fill(trees.begin() + 1, trees.end(), trees.front());
  return fitted;
}

// Where the escape tree has a new cable, the switches behind it should be able to follow whichever
// route the switch before them has. Otherwise that route would have to move, and hosts may use it.
void open_turns_at_new_cables(const SwitchGraph& graph, const EscapeTree& before, Layers& layers) {
  const auto& contains = layers.escape_trees.front().contains;
  IdVector<SwitchId, std::uint8_t> has_new_cable(graph.switches.size());
  for (const LinkId link : graph.links.ids()) {
    if (contains[link] > before.contains[link]) has_new_cable[graph.links[link].from] = 1;
  }
  for (const LinkId outer : graph.links.ids()) {
    const Link& link = graph.links[outer];
    if (contains[outer] == 0 || has_new_cable[link.from] == 0) continue;
    for (const LinkId back : graph.links_from(link.from)) {
      if (graph.links[back].to != link.to)
        layers.cdg.try_add(graph.links[back].reverse, outer, only(0));
    }
  }
}

// Nothing passes through a switch with one cable, such as a drained one, so its links can stand at
// the two ends of the order, where every turn ascends.
ChannelOrder with_dead_ends_outermost(const SwitchGraph& graph, ChannelOrder order) {
  for (const Switch& sw : graph.switches) {
    if (sw.link_count != 1) continue;
    for (LinkRanks& ranks : order) {
      ranks[LinkId{sw.first_link}] = INT64_MIN;
      ranks[graph.links[LinkId{sw.first_link}].reverse] = INT64_MAX;
    }
  }
  return order;
}

// What is known of the old tables.
struct Heritage {
  bool was_whole = false;
  const LoadCounts* loads = nullptr;
};

Routing repair_with(const Network& network, const Inheritance& old, const Arrivals& arrivals,
                    Heritage known, EscapeTrees escape_trees) {
  const SwitchGraph& graph = network.graph;
  Paths paths(network, Granularity::PerLid,
              known.was_whole ? old.finished_entries() : old.entries());
  Layering layering = old.layering();
  const EscapeTree inherited_tree = layering.escape_trees.front();
  Damage damage{old.lost_cables(), {}, old.new_links(), known.was_whole};
  const EscapeTree::Cost cost = remoteness_from(network, old.lost_escape_cables());
  if (escape_trees == EscapeTrees::Shared) {
    layering.escape_trees.front().reconnect(graph, cost, EscapeTree::admit_any);
    layering.escape_trees.assign(layering.scheme.count, EscapeTree(layering.escape_trees.front()));
  }
  const std::vector<Destination> settled = arrivals.settled(paths);
  const ChannelOrder order = with_dead_ends_outermost(graph, old.order());
  Layers layers(network, std::move(layering), order);
  // Where the order need not change, it alone says which turns fit.
  const bool keeps_order =
      known.was_whole && layers.scheme.count == 1 && old.match().adds_nothing() &&
      (old.lost_escape_cables().empty() ||
       (escape_trees == EscapeTrees::Separate &&
        reconnect_in_order(graph, cost, only(0), layers.escape_trees.front(), layers.cdg)));
  if (keeps_order) layers.cdg.freeze_order();
  const bool has_loads = keeps_order && known.loads != nullptr && old.match().same_switches;
  Survey found =
      keeps_order ? survey_loads(paths, damage.breaks,
                                 has_loads ? std::optional(old.loads(*known.loads)) : std::nullopt)
                  : survey(paths, layers, settled);
  damage.incomplete = std::move(found.incomplete);
  damage.jitter_range = tuning::repair_jitter *
                        static_cast<float>(graph.host_count * graph.host_count) /
                        static_cast<float>(graph.links.size() + old.match().lost_links + 1);

  layers.renew_search_budget(paths);
  std::vector<Break> refused = add_dependencies(paths, found.dependencies, layers.cdg);
  if (!keeps_order && !reconnect_escape_trees(graph, cost, layers)) {
    // The escape trees come first, so the routes that clash with their new cables must move.
    layers = Layers(network, layers, order);
    layers.renew_search_budget(paths);
    refused = add_dependencies(paths, found.dependencies, layers.cdg);
  }
  damage.breaks.insert(damage.breaks.end(), refused.begin(), refused.end());
  open_turns_at_new_cables(graph, inherited_tree, layers);
  // Several layers leave too little room in one order.
  if (damage.is_new.empty() && layers.scheme.count == 1) layers.cdg.freeze_order();

  Rerouter rerouter(paths, layers, damage);
  for (const Destination& destination : settled) rerouter.reroute(destination);
  const double stretch = arrivals.serve(paths, layers, rerouter);
  Routing routing = finish(std::move(paths), std::move(layers), stretch);
  const Endpoint* marker = escape_tree_marker(graph);
  if (routing.layering.escape_trees.front() != inherited_tree ||
      (marker != nullptr && old.match().old_switch[marker->at] != SwitchId{0})) {
    mark_escape_tree(graph, routing);
  }
  return routing;
}

Routing repair_on(const Network& network, const Inheritance& old, const Arrivals& arrivals,
                  Heritage known) {
  try {
    return repair_with(network, old, arrivals, known, EscapeTrees::Separate);
  } catch (const NoEscape&) {
    // A tree that is in every layer suits any pair. More routes move, but no SL changes.
    return repair_with(network, old, arrivals, known, EscapeTrees::Shared);
  }
}

}  // namespace

Routing repair(const SwitchGraph& graph, const SwitchGraph& old_graph, const Routing& old,
               unsigned threads, const LoadCounts* old_loads) {
  const Inheritance inheritance(graph, old_graph, old);
  const Arrivals arrivals(graph, inheritance);
  const SwitchGraph counted = arrivals.without_added_endpoints();
  Routing routing = repair_on(Network(counted, threads), inheritance, arrivals, {true, old_loads});
  routing.is_fat_tree = old.is_fat_tree;
  routing.added_endpoints = arrivals.added_endpoints();
  return routing;
}

LoadCounts count_loads(const SwitchGraph& graph, const Routing& routing, unsigned threads) {
  const Inheritance inheritance(graph, graph, routing);
  const SwitchGraph counted = Arrivals(graph, inheritance).without_added_endpoints();
  const Network network(counted, threads);
  Paths paths(network, Granularity::PerLid, routing.forwarding);
  survey_loads(paths, {}, std::nullopt);
  return std::move(paths.loads).take_counts();
}

Routing complete(const Network& network, const Routing& partial) {
  const Inheritance inheritance(network.graph, network.graph, partial);
  return repair_on(network, inheritance, Arrivals(network.graph, inheritance), {});
}

}  // namespace osmlash
