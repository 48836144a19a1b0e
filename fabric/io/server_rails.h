#pragma once

#include <vector>

#include "fabric/io/servers.h"

namespace osmlash {

// Leaves a gap in the rails of each server that has lost an adapter, so that its other adapters
// stay on their own rails. It has lost one if at least as many of its peers have all its adapters
// and more, unless it has so few that it is another model: half or less, and not just one fewer.
void mark_dead_adapters(std::vector<Server>& servers);

}  // namespace osmlash
