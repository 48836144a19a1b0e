// Moves the routes that broke, or that a new link improves, within the layers.
#pragma once

#include "routing/passes/layers.h"
#include "routing/repair/reattach.h"

namespace osmlash {

struct Damage {
  std::vector<Break> breaks;
  std::vector<bool> incomplete;           // per LID: some switch has no route, breaks aside
  IdVector<LinkId, std::uint8_t> is_new;  // empty if no link is
  bool loads_count_broken_routes = false;
};

// Throws NoEscape.
void reroute(Paths& paths, Layers& layers, std::span<const Destination> destinations,
             const Damage& damage);

}  // namespace osmlash
