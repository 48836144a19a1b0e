#include "fabric/avoid.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "fabric/components.h"

namespace osmlash {

std::vector<PortRef> avoidable_cables(const Fabric& fabric, std::span<const PortRef> suspects) {
  const auto name = [&](PortRef end) { return std::pair(fabric.nodes[end.node].guid, end.port); };
  const auto rank = [&](PortRef end) { return std::tuple(~fabric.port(end).mbps, name(end)); };
  const std::set<PortRef> suspect(suspects.begin(), suspects.end());
  Components<NodeId> connected(fabric.nodes.size());
  std::vector<PortRef> candidates;
  for (const NodeId node : fabric.nodes.ids()) {
    for (const PortNumber port : fabric.nodes[node].ports.ids()) {
      const PortRef end{node, port};
      const auto peer = fabric.port(end).peer;
      // A host's port has no other cable, and hosts forward nothing.
      if (!peer || !fabric.nodes[node].is_switch() || !fabric.nodes[peer->node].is_switch() ||
          name(*peer) < name(end)) {
        continue;
      }
      if (suspect.contains(end) || suspect.contains(*peer)) {
        candidates.push_back(end);
      } else {
        connected.join(node, peer->node);
      }
    }
  }
  std::ranges::sort(candidates, {}, rank);
  std::vector<PortRef> avoidable;
  for (const PortRef end : candidates) {
    if (!connected.join(end.node, fabric.port(end).peer->node)) avoidable.push_back(end);
  }
  return avoidable;
}

}  // namespace osmlash
