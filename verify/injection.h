// Where packets toward a block of LIDs enter the fabric, and on which SL class.
#pragma once

#include "verify/drops.h"
#include "verify/subnet.h"

namespace osmlash::verify {

// For each SL class, the LIDs toward which there are packets, at switch * rows + row.
using Presence = std::array<std::vector<LidSet>, sl_count>;

// Fills `present`. No switch sends to the LIDs that `silent` has for it.
void inject(const Subnet& subnet, const RouteBlock& block, const LidsBySwitch& silent,
            Presence& present, Drops& drops);

}  // namespace osmlash::verify
