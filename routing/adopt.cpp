#include "routing/adopt.h"

#include <algorithm>

#include "routing/passes/layers.h"
#include "routing/repair/repair.h"
#include "routing/repair/survey.h"
#include "routing/trees/tree_order.h"

namespace osmlash {
namespace {

using enum NotAdoptable::Reason;

// The escape trees that such tables are likely to have been made with.
std::vector<EscapeTree> likely_trees(const Paths& paths) {
  const Network& network = *paths.network;
  const SwitchGraph& graph = network.graph;
  std::vector<EscapeTree> trees;
  if (const Endpoint* marker = escape_tree_marker(graph)) {
    TreeReader reader(graph);
    const SinkTree& routes = reader.read(paths.forwarding.toward(marker->base_lid), marker->at);
    EscapeTree& marked = trees.emplace_back(EscapeTree::none(graph));
    for (const SwitchId sw : routes.branches()) marked.add(graph, routes.via[sw]);
  }
  trees.push_back(Layers::empty(paths, LayerScheme::one_vl()).escape_trees.front());
  if (const auto tree = FatTree::recognise(graph, network.distances, {}, network.threads)) {
    trees.push_back(TreeOrder(*tree, nullptr).escape_tree);
  }
  return trees;
}

// Sets the routing's escape tree and channel order, if both go with these dependencies.
bool try_layering(const Paths& paths, const TurnLayers& dependencies, Routing& routing) {
  const Network& network = *paths.network;
  const LayerScheme scheme = routing.layering.scheme;
  const std::optional<ChannelOrder> order = topological_order(network, scheme, dependencies);
  if (!order) return false;
  routing.order = *order;
  for (const EscapeTree& likely : likely_trees(paths)) {
    Layers layers(network, {scheme, {}, {EscapeTree::none(network.graph)}}, *order);
    add_dependencies(paths, dependencies, layers.cdg);
    layers.renew_search_budget(paths);
    const bool spans = layers.escape_trees.front().reconnect(
        network.graph, [&](LinkId link) { return 1 - likely.contains[link]; },
        [&](std::span<const Turn> turns) { return layers.cdg.try_add_all(turns, only(0)); });
    if (!spans) continue;
    routing.layering.escape_trees = layers.escape_trees;
    routing.order = layers.cdg.order();
    return true;
  }
  return false;
}

Routing find_layering(Paths& paths, unsigned vls) {
  const SwitchGraph& graph = paths.network->graph;
  const double pairs = static_cast<double>(graph.host_count * paths.destinations.size());
  bool acyclic = false;
  // Moving no route at all is worth a second VL.
  for (const bool hosts_only : {false, true}) {
    for (const LayerScheme scheme : {LayerScheme::one_vl(), LayerScheme::with_entry_vl(1)}) {
      if (scheme.vl_count() > vls) continue;
      Routing routing{{}, {scheme, PairLayers(graph.switches.size(), scheme), {}}, {}};
      Survey found = survey(paths, routing.layering, all_destinations(paths));
      if (static_cast<double>(found.delivered) <= tuning::min_adopted_routes * pairs) {
        throw NotAdoptable(TooFewRoutes);
      }
      for (const TurnId turn : found.dependencies.ids()) {
        if (hosts_only && paths.loads.counts().on_turn[turn] == 0) found.dependencies[turn] = 0;
      }
      if (try_layering(paths, found.dependencies, routing)) return routing;
      acyclic = acyclic || !routing.order.empty();
    }
  }
  throw NotAdoptable(acyclic ? NoEscapeTree : CreditLoop);
}

}  // namespace

Routing adopt(const SwitchGraph& graph, const ForwardingTables& found_tables,
              const RoutingRequest& request) {
  const Network network(graph, request.threads);
  Paths paths(network, Granularity::PerLid, found_tables);
  Routing partial = find_layering(paths, request.vls);
  partial.forwarding = std::move(paths.forwarding);
  Routing routing = complete(network, partial);
  if (request.clients != Clients::AnySl && request.vls > 1 && routing.stretch > 1) {
    throw NotAdoptable(PathsTooLong);
  }
  return routing;
}

}  // namespace osmlash
