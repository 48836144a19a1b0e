#include "routing/return_routes.h"

#include <utility>

namespace osmlash {

TreesOfSwitches::TreesOfSwitches(Draft& draft)
    : draft_(draft), lid_of_(draft.graph->switches.size()) {
  for (const Destination& destination : draft.destinations) {
    lid_of_[destination.root] = destination.lid;
  }
}

// Calls visit(first, second, exempt) for each turn until it returns false. `exempt` are the layers
// that need not hold that turn.
template <class Visit>
bool TreesOfSwitches::all_turns(SwitchId from, SwitchId to, Visit visit) const {
  const SwitchGraph& graph = *draft_.graph;
  const auto column = draft_.forwarding.toward(lid_of_[to]);
  LayerSet exempt = draft_.layers->shape().with_entry_lane;
  LinkId previous = no_link;
  for (SwitchId sw = from; sw != to;) {
    const Link& link = graph.links[graph.switches[sw].link_at[column[raw(sw)]]];
    if (previous != no_link && !visit(link.reverse, previous, std::exchange(exempt, 0))) {
      return false;
    }
    previous = link.reverse;
    sw = link.to;
  }
  return true;
}

LayerSet TreesOfSwitches::open_layers(SwitchId from, SwitchId to) {
  // Its tree is still to come, and can be sure of a way only in the first layer.
  if (lid_of_[to] == Lid{0}) return 0;
  LayerSet open = draft_.layers->shape().all();
  all_turns(from, to, [&](LinkId first, LinkId second, LayerSet exempt) {
    const LayerSet refusing = draft_.layers->refusing(draft_.turns->id(first, second));
    open &= static_cast<LayerSet>(~refusing | exempt);
    return open != 0;
  });
  return open;
}

bool TreesOfSwitches::admit(SwitchId from, SwitchId to, Layer layer) {
  return all_turns(from, to, [&](LinkId first, LinkId second, LayerSet exempt) {
    return (exempt & only(layer)) != 0 || draft_.layers->admit(first, second, layer);
  });
}

}  // namespace osmlash
