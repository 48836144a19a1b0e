#include "routing/route.h"

#include <algorithm>

#include "routing/passes/fit.h"
#include "routing/paths/balanced.h"
#include "routing/repair/repair.h"
#include "routing/trees/tree_routes.h"

namespace osmlash {
namespace {

Routing without_empty_layers(const SwitchGraph& graph, Routing routing) {
  Layering& layering = routing.layering;
  if (layering.scheme.count == 1) return routing;
  unsigned count = 1;
  for (const SwitchId sw : graph.switches.ids()) {
    count = std::max(count, std::ranges::max(layering.pair_layers.with(sw)) + 1U);
  }
  layering.scheme = LayerScheme::with_entry_vl(count);
  layering.escape_trees.resize(count);
  routing.order.resize(count);
  return routing;
}

Routing route_any_cabling(const Network& network, const RoutingRequest& request) {
  Paths paths = select_balanced_paths(network);
  Layers layers = fit_into_layers(paths, request.vls, request.clients, request.escape_tree);
  route_switch_lids(paths, layers);
  const double stretch = paths.stretch();
  return without_empty_layers(network.graph, finish(std::move(paths), std::move(layers), stretch));
}

Routing route_tree(const Network& network, const FatTree& tree, const RoutingRequest& request) {
  const SwitchGraph& graph = network.graph;
  const TreeOrder order(tree, request.escape_tree);
  const LayerScheme scheme = LayerScheme::one_vl();
  // A switch's LIDs have routes of equal length, so one of them tells the stretch.
  Paths paths(network, Granularity::PerSwitch,
              route_fat_tree(tree, order, request.ranks, request.demand,
                             network.threads_for(graph.lid_limit)));
  const double stretch = paths.stretch();
  Routing routing{std::move(paths.forwarding),
                  {scheme, PairLayers(graph.switches.size(), scheme), {order.escape_tree}},
                  {AcyclicLayer(graph, up_down_ranks(graph, order.spanning.order)).ranks()},
                  stretch};
  if (!order.admits_all_routes(tree)) routing = complete(network, routing);
  routing.is_fat_tree = true;
  return routing;
}

}  // namespace

Routing route(const SwitchGraph& graph, const RoutingRequest& request) {
  const Network network(graph, request.threads);
  const std::optional<FatTree> tree = FatTree::recognise(
      graph, network.distances, request.roots, network.threads_for(graph.switches.size()));
  Routing routing =
      tree ? route_tree(network, *tree, request) : route_any_cabling(network, request);
  mark_escape_tree(graph, routing);
  return routing;
}

Routing route_along_escape_tree(const SwitchGraph& graph) {
  const Network network(graph);
  Paths paths(network, Granularity::PerLid);
  Layers layers = Layers::empty(paths, LayerScheme::one_vl());
  SinkTree tree(graph);
  for (const Endpoint& endpoint : graph.endpoints) {
    layers.escape_trees.front().root_at(graph, endpoint.at, tree);
    for (const Lid lid : endpoint.lids())
      paths.place({endpoint.at, lid, endpoint.is_host() ? 1 : 0}, tree);
  }
  const double stretch = paths.stretch();
  return finish(std::move(paths), std::move(layers), stretch);
}

}  // namespace osmlash
