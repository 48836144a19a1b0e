// What the cables alone tell, whatever the routing.
#pragma once

#include <string>
#include <vector>

#include "fabric/io/node_names.h"

namespace osmlash {

// Ports of adapters that are cabled to each other. They are hosts, though no switch routes them.
std::size_t count_back_to_back(const Fabric& fabric);

// A sentence each about nodes beyond a subnet manager's reach, and links of unknown speed.
std::vector<std::string> cabling_warnings(const Fabric& fabric, const SwitchGraph& graph,
                                          const Labels& labels);

// One end of each cable of `fabric` that `other` lacks; the end on a switch, if it has one.
std::vector<PortRef> cables_not_in(const Fabric& other, const Fabric& fabric);

}  // namespace osmlash
