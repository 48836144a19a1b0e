// The order in which a fat tree's hosts get their routes.
#pragma once

#include "engine/request.h"
#include "fabric/tables.h"

namespace osmlash {

struct RankedHosts {
  std::vector<Endpoint> compute;
  std::vector<Endpoint> others;  // those that the hints exclude from jobs
};

// Leaf by leaf, in the order of the rail and then the name of each leaf's median host, and by name
// within a leaf. Those that the hints put in an order come first.
RankedHosts rank_hosts(const RoutedFabric& routed, const TreeHints& hints);

// A warning if the list of compute nodes leaves most hosts out, which rank_hosts then takes for a
// leftover and ignores. Else empty.
std::string compute_list_problem(const RoutedFabric& routed, const TreeHints& hints);

std::vector<SwitchId> find_roots(const SwitchGraph& graph, const TreeHints& hints);

}  // namespace osmlash
