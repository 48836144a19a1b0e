#include "routing/route.h"

#include <algorithm>

#include "routing/passes/fit.h"
#include "routing/paths/balanced.h"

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
  routing.repair_state.ranks.resize(count);
  for (LayerSet& layers : routing.repair_state.dependencies) layers &= layering.scheme.all();
  return routing;
}

}  // namespace

Routing route(const SwitchGraph& graph, const RoutingRequest& request) {
  const Network network(graph);
  Paths paths = select_balanced_paths(network);
  Layers layers = fit_into_layers(paths, request.vls, request.clients);
  route_switch_lids(paths, layers);
  return without_empty_layers(graph, finish(std::move(paths), std::move(layers)));
}

Routing route_along_escape_tree(const SwitchGraph& graph) {
  const Network network(graph);
  Paths paths(network, Grain::PerLid);
  Layers layers = Layers::empty(paths, LayerScheme::one_vl());
  SinkTree tree(graph);
  for (const Endpoint& endpoint : graph.endpoints) {
    layers.escape_trees.front().root_at(graph, endpoint.at, tree);
    for (const Lid lid : endpoint.lids())
      paths.place({endpoint.at, lid, endpoint.is_host() ? 1 : 0}, tree);
  }
  return finish(std::move(paths), std::move(layers));
}

}  // namespace osmlash
