#pragma once

#include "fabric/switch_graph.h"

namespace osmlash {

// Links between each switch and the nearest one with hosts: 0 for a leaf, or `unreachable`.
inline IdVector<SwitchId, std::uint16_t> levels_above_hosts(const SwitchGraph& graph) {
  IdVector<SwitchId, std::uint16_t> level(graph.switches.size(), unreachable);
  std::vector<SwitchId> queue;
  for (const SwitchId sw : graph.switches.ids()) {
    if (graph.switches[sw].host_count == 0) continue;
    level[sw] = 0;
    queue.push_back(sw);
  }
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const LinkId link : graph.links_from(queue[i])) {
      const SwitchId next = graph.links[link].to;
      if (level[next] != unreachable) continue;
      level[next] = static_cast<std::uint16_t>(level[queue[i]] + 1);
      queue.push_back(next);
    }
  }
  return level;
}

}  // namespace osmlash
