// Who is lost, or cut off from whom.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fabric/switch_graph.h"

namespace osmlash {

// Switches that cables join, and their hosts' ports.
struct Island {
  std::vector<SwitchId> switches;
  std::vector<PortRef> hosts;
};

// Those with hosts, the most hosts first.
std::vector<Island> find_islands(const SwitchGraph& graph);

// Ordered pairs of hosts on different islands.
std::uint64_t count_cut_off_pairs(std::span<const Island> islands);

// The ports, in `before`, of the hosts that `after` lacks.
std::vector<PortRef> hosts_lost(const Fabric& before, const Fabric& after);

// Such as "node[0-3]". A server that has other adapters too is followed by the adapter's name, as
// in "node[0-3], node[8-11] mlx5_2".
std::string hostlist_of(const Fabric& fabric, std::span<const PortRef> hosts);

}  // namespace osmlash
