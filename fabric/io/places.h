// How operators name a node or a port.
#pragma once

#include <string_view>

#include "fabric/fabric.h"

namespace osmlash {

// Reads NODE, NODE:PORT or NODE[PORT], where NODE is a name, perhaps in quotes, or the GUID of the
// node or of a cabled port. A whole node has port 0. Throws std::invalid_argument unless exactly
// one node, or a port of it, answers.
PortRef find_place(const Fabric& fabric, std::string_view text);

}  // namespace osmlash
