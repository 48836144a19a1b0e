#include "routing/paths/balanced.h"

#include "routing/paths/wavefront.h"

namespace osmlash {
namespace {

// On a regularly cabled torus or mesh this is dimension order, which balancing alone does not find.
Paths lowest_port_first(const Network& network) {
  const SwitchGraph& graph = network.graph;
  Paths paths(network, Granularity::PerSwitch);
  TreeReader reader(graph);
  for (const Destination& destination : paths.destinations) {
    const auto distance = network.distances.from(destination.root);
    for (const SwitchId sw : graph.switches.ids()) {
      for (const LinkId id : graph.links_from(sw)) {
        const Link& link = graph.links[id];
        if (distance[raw(link.to)] >= distance[raw(sw)]) continue;
        paths.forwarding.at(sw, destination.lid) = link.from_port;
        break;
      }
    }
    paths.loads.add(reader.read(paths.column(destination), destination.root), 1);
  }
  return paths;
}

// Whether the links into switches with hosts mostly carry routes that go further. If so, giving
// each host of a switch its own way in gains little. On a tree it gains much.
bool hosts_sit_on_through_routes(const Paths& paths) {
  const SwitchGraph& graph = paths.network->graph;
  double carried = 0;
  for (const LinkId link : graph.links.ids()) {
    carried += 1.0 * paths.loads.counts().on_link[link] *
               graph.switches[graph.links[link].from].host_count;
  }
  const auto ending = static_cast<double>(graph.host_count * paths.destinations.size());
  return carried > tuning::through_route_ratio * ending;
}

}  // namespace

void balance(Paths& paths, float focus) {
  Wavefront front(*paths.network, paths.loads, focus);
  TreeReader reader(paths.network->graph);
  for (const Destination& destination : paths.destinations) {
    paths.loads.add(reader.read(paths.column(destination), destination.root), -1);
    paths.place(destination, front.grow_freely(destination.root));
  }
}

Paths select_balanced_paths(const Network& network) {
  if (Paths paths = lowest_port_first(network); hosts_sit_on_through_routes(paths)) {
    balance(paths, tuning::no_focus);
    if (!network.is_large()) balance(paths, tuning::no_focus);
    return paths;
  }
  Paths paths(network, Granularity::PerLid);
  Wavefront front(network, paths.loads, tuning::first_focus);
  for (const Destination& to : paths.destinations) paths.place(to, front.grow_freely(to.root));
  balance(paths, tuning::settled_focus);
  return paths;
}

}  // namespace osmlash
