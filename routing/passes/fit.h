// Changes paths until their channel dependency graph has no cycle.
#pragma once

#include "base/options.h"
#include "routing/passes/layers.h"

namespace osmlash {

// Takes one layer, on the fewest VLs that keep the paths shortest, so that no SL matters. If that
// makes them too long and the clients allow it, adds layers, of which each pair of switches picks
// one. Afterwards each LID has its own tree.
Layers fit_into_layers(Paths& paths, unsigned vls, Clients clients,
                       const EscapeTree* escape_tree = nullptr);

// Up to which clients that may have several layers get only one.
inline double tolerated_stretch(Clients clients) {
  return clients == Clients::Auto ? limits::any_sl_max_stretch : 1;
}

}  // namespace osmlash
