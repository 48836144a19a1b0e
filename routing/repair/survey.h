// Reads a set of forwarding tables: what their whole routes load, and what they depend on.
#pragma once

#include <optional>

#include "routing/passes/layers.h"
#include "routing/repair/orphans.h"

namespace osmlash {

struct Survey {
  TurnLayers dependencies;
  IdVector<Lid, std::uint8_t> incomplete;  // some switch that could have a route has none
  std::int64_t delivered = 0;              // routes between hosts
};

// Every LID, hosts first, as they get the first claim on turns. Only hosts are receivers.
std::vector<Destination> all_destinations(const Paths& paths);

// Also sets the paths' loads.
Survey survey(Paths& paths, const Layering& layering, std::span<const Destination> destinations);
// Only sets the loads, which must be none yet, of tables that were whole but for these breaks. The
// loads from before the breaks spare it most of the work, if no switch is gone.
Survey survey_loads(Paths& paths, std::span<const Break> breaks, std::optional<LoadCounts> before);

// The turns of routes between hosts go in first, so that a clash falls on the switches' routes.
// Returns those that are refused.
std::vector<Break> add_dependencies(const Paths& paths, const TurnLayers& dependencies,
                                    ChannelDependencyGraph& cdg);

}  // namespace osmlash
