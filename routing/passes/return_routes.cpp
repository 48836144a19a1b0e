#include "routing/passes/return_routes.h"

#include <utility>

namespace osmlash {

ReturnRoutes::ReturnRoutes(const Paths& paths, ChannelDependencyGraph& cdg)
    : paths_(paths), cdg_(cdg), lid_of_(paths.network->graph.switches.size()) {
  for (const Destination& to : paths.destinations) lid_of_[to.root] = to.lid;
}

// Calls visit(first, second, bound) for each turn until it returns false. `bound` are the layers in
// which that turn is a dependency.
template <class Visit>
bool ReturnRoutes::all_turns(SwitchId from, SwitchId to, Visit visit) const {
  const SwitchGraph& graph = paths_.network->graph;
  const auto column = paths_.forwarding.toward(lid_of_[to]);
  const LayerSet all = cdg_.scheme().all();
  LayerSet bound = cdg_.scheme().bound_at_first_turn(all);
  LinkId previous = no_link;
  for (SwitchId sw = from; sw != to;) {
    const Link& link = graph.links[graph.switches[sw].link_at[column[raw(sw)]]];
    if (previous != no_link && !visit(link.reverse, previous, std::exchange(bound, all)))
      return false;
    previous = link.reverse;
    sw = link.to;
  }
  return true;
}

LayerSet ReturnRoutes::open_layers(SwitchId from, SwitchId to) const {
  // Its tree is still to come, and can be sure of a way only in the first layer.
  if (lid_of_[to] == Lid{0}) return 0;
  LayerSet open = cdg_.scheme().all();
  all_turns(from, to, [&](LinkId first, LinkId second, LayerSet bound) {
    open &= static_cast<LayerSet>(~(cdg_.refusing(first, second) & bound));
    return open != 0;
  });
  return open;
}

bool ReturnRoutes::try_add(SwitchId from, SwitchId to, Layer layer) {
  return all_turns(from, to, [&](LinkId first, LinkId second, LayerSet bound) {
    return cdg_.try_add(first, second, bound & only(layer));
  });
}

}  // namespace osmlash
