// Decides which suspect cables routing can do without.
#pragma once

#include <span>
#include <vector>

#include "fabric/fabric.h"

namespace osmlash {

// Of the cables at `suspects`, as many as can all be left unused while every two ports that could
// reach each other still can. Where some must stay, the fastest do. Each is given once, by its end
// with the lower GUID and port; the result depends on neither the order of the nodes nor the
// list's.
std::vector<PortRef> avoidable_cables(const Fabric& fabric, std::span<const PortRef> suspects);

}  // namespace osmlash
