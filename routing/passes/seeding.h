// Fills a single layer with the turns that the paths use most. What is left out is then the set of
// turns that costs least to avoid.
#pragma once

#include "routing/passes/layers.h"

namespace osmlash {

// Returns the refused turns' share of all hops, and stops early once that is above `give_up`.
double seed_layer(const Paths& paths, Layers& layers, double give_up = 1);

}  // namespace osmlash
