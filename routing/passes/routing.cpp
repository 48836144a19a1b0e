#include "routing/passes/routing.h"

namespace osmlash {

const Endpoint* escape_tree_marker(const SwitchGraph& graph) {
  const bool exists = !graph.endpoints.empty() && !graph.endpoints.front().is_adapter();
  return exists ? &graph.endpoints.front() : nullptr;
}

void mark_escape_tree(const SwitchGraph& graph, Routing& routing) {
  const Endpoint* marker = escape_tree_marker(graph);
  if (marker == nullptr || routing.layering.scheme.count > 1) return;
  SinkTree tree(graph);
  routing.layering.escape_trees.front().root_at(graph, marker->at, tree);
  write_column(graph, tree, routing.forwarding.toward(marker->base_lid));
}

}  // namespace osmlash
