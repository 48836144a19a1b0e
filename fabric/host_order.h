#pragma once

#include <vector>

#include "fabric/switch_graph.h"

namespace osmlash {

// The hosts as schedulers number them: in natural order of their node names, so that node9 comes
// before node10. Ports of equal name are in the order of their GUIDs.
std::vector<Endpoint> hosts_by_name(const Fabric& fabric, const SwitchGraph& graph);

}  // namespace osmlash
