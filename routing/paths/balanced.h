// Chooses shortest paths by link load. It suits any cabling.
#pragma once

#include "routing/paths/paths.h"

namespace osmlash {

Paths select_balanced_paths(const Network& network);

// Takes each destination's routes off, and lays them anew on the cheapest shortest paths.
void balance(Paths& paths, float focus);

}  // namespace osmlash
