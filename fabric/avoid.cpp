#include "fabric/avoid.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

namespace osmlash {
namespace {

// Which switches the cables so far connect: a union-find.
class Components {
 public:
  explicit Components(const Fabric& fabric) : parent_(fabric.nodes.size()) {
    std::iota(parent_.begin(), parent_.end(), 0U);
  }

  // False if they were connected already.
  bool join(NodeId a, NodeId b) {
    const unsigned first = root(raw(a));
    const unsigned second = root(raw(b));
    parent_[first] = second;
    return first != second;
  }

 private:
  unsigned root(unsigned node) {
    while (parent_[node] != node) node = parent_[node] = parent_[parent_[node]];
    return node;
  }

  std::vector<unsigned> parent_;
};

}  // namespace

std::vector<PortRef> avoidable_cables(const Fabric& fabric, std::span<const PortRef> suspects) {
  const auto name = [&](PortRef end) { return std::pair(fabric.nodes[end.node].guid, end.port); };
  const auto rank = [&](PortRef end) { return std::tuple(~fabric.port(end).mbps, name(end)); };
  const std::set<PortRef> suspect(suspects.begin(), suspects.end());
  Components connected(fabric);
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
