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

}  // namespace osmlash
