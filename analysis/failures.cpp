#include "analysis/failures.h"

#include <fmt/core.h>

#include <stdexcept>

#include "fabric/io/places.h"

namespace osmlash {

Failure parse_failure(const Fabric& fabric, const std::string& text) {
  try {
    const Failure failure{find_place(fabric, text)};
    if (!failure.is_cable() || fabric.port(failure.at).peer) return failure;
    throw std::invalid_argument(fmt::format("port {} has no cable", raw(failure.at.port)));
  } catch (const std::invalid_argument& problem) {
    throw std::invalid_argument(fmt::format("--fail {}: {}", text, problem.what()));
  }
}

Fabric after_failures(Fabric fabric, std::span<const Failure> failures) {
  IdVector<NodeId, char> dead(fabric.nodes.size());
  for (const Failure& failure : failures) {
    const NodeId node = failure.at.node;
    for (const PortNumber port : fabric.nodes[node].ports.ids()) {
      if (!failure.is_cable() || port == failure.at.port) fabric.disconnect({node, port});
    }
    if (!failure.is_cable()) dead[node] = 1;
  }
  Fabric rest;
  IdVector<NodeId, NodeId> moved_to(fabric.nodes.size());
  for (const NodeId id : fabric.nodes.ids()) {
    if (dead[id] != 0) continue;
    moved_to[id] = static_cast<NodeId>(rest.nodes.size());
    rest.nodes.push_back(std::move(fabric.nodes[id]));
  }
  for (Node& node : rest.nodes) {
    for (Port& port : node.ports) {
      if (port.peer) port.peer->node = moved_to[port.peer->node];
    }
  }
  return rest;
}

}  // namespace osmlash
