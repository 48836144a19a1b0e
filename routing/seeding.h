// Fills a single layer with the turns that freely balanced routes use most. What is left out is
// then the set of turns that costs least to avoid.
#pragma once

#include "routing/draft.h"

namespace osmlash {

// Returns the refused turns' share of all hops, and stops early once that is above `give_up`.
double seed_layer(Draft& draft, double give_up);

}  // namespace osmlash
