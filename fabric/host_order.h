#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "fabric/switch_graph.h"

namespace osmlash {

// As schedulers number them: in natural order of their node names, so that node9 comes before
// node10. Ports of equal name are in the order of their GUIDs.
void sort_by_name(const Fabric& fabric, std::span<Endpoint> hosts);
std::vector<Endpoint> hosts_by_name(const Fabric& fabric, const SwitchGraph& graph);

// The first word of an adapter's description names its server.
inline std::string_view server_of(const Node& node) {
  std::string_view name = node.name;
  name.remove_prefix(std::min(name.size(), name.find_first_not_of(" \t")));
  return name.substr(0, name.find_first_of(" \t"));
}

}  // namespace osmlash
