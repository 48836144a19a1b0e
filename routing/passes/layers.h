// The layers that routes are being fitted into, and the passes that work on them.
#pragma once

#include "routing/passes/routing.h"
#include "routing/paths/paths.h"

namespace osmlash {

struct Layers : Layering {
  // The graph starts with the turns of the escape trees.
  Layers(const Network& network, Layering layering, const ChannelOrder& order);
  // Each layer gets an escape tree of its own, unless the first one's is given, and every pair is
  // in the first.
  static Layers empty(const Paths& paths, LayerScheme scheme, const EscapeTree* given = nullptr);

  bool try_add_escape_turns(const SwitchGraph& graph);
  // Cycle searches may cost a bounded multiple of one pass over these paths.
  void renew_search_budget(const Paths& paths);

  ChannelDependencyGraph cdg;
};

// An escape tree that all layers share suits every pair, so a repair can always fall back on it.
// More layers. The routes, which must fit the single one, stay in the first.
Layers widen(const Paths& paths, const Layers& single, LayerScheme scheme);

// What a switch takes if no link fits. Its present route serves only if that is known to fit.
enum class LastResort : std::uint8_t { EscapeTree, PresentRoute };
// Routes each destination anew within the layers. After this the routes fit.
void balance_in_layers(Paths& paths, Layers& layers, std::span<const Destination> destinations,
                       float focus, LastResort last_resort);
inline void balance_in_layers(Paths& paths, Layers& layers, float focus, LastResort last_resort) {
  balance_in_layers(paths, layers, paths.destinations, focus, last_resort);
}

// Makes room in the layers.
void drop_unused_dependencies(const Paths& paths, Layers& layers);

// Routes the LIDs of all endpoints that are no hosts.
void route_switch_lids(Paths& paths, Layers& layers);

Routing finish(Paths paths, Layers layers, double stretch);

}  // namespace osmlash
