#pragma once

#include <functional>

#include "verify/drops.h"

namespace osmlash::verify {

// Is told that packets which entered `link` through `row` go on to port `out` of the next switch.
using TurnVisitor = std::function<void(LinkId link, unsigned row, SlSet classes, PortNumber out)>;

// Floods the tree from each of its members.
void flow_multicast(const Lanes& lanes, const MulticastTree& tree, Drops& drops,
                    const TurnVisitor& visit);

}  // namespace osmlash::verify
