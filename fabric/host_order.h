// Hosts and servers as a scheduler knows them.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "fabric/switch_graph.h"

namespace osmlash {

// The first word of an adapter's description names its server.
inline std::string_view server_of(const Node& node) {
  std::string_view name = node.name;
  name.remove_prefix(std::min(name.size(), name.find_first_not_of(" \t")));
  return name.substr(0, name.find_first_of(" \t"));
}

// Which hosts have a description that names their server: not the factory's, nor "localhost", nor
// one that other servers have too.
class OwnNames {
 public:
  explicit OwnNames(const Fabric& fabric);
  bool has(NodeId node) const { return has_[raw(node)]; }

 private:
  std::vector<bool> has_;
};

// As schedulers number them: in natural order of their node names, so that node9 comes before
// node10. Ports of equal name are in the order of their GUIDs.
void sort_by_name(const Fabric& fabric, std::span<Endpoint> hosts);

// The same for all hosts, but one without a name of its own is ranked by where it is plugged in:
// beside its neighbours on the switch, or else after the hosts of a switch nearby.
std::vector<Endpoint> hosts_by_name(const Fabric& fabric, const SwitchGraph& graph);

// The ports of each server that has a name of its own. Both levels are in the order of the names.
std::vector<std::vector<Endpoint>> named_servers(const Fabric& fabric, const SwitchGraph& graph);

}  // namespace osmlash
