#pragma once

#include "verify/lanes.h"

namespace osmlash::verify {

// Names for each step a pair, of hosts if possible, or else a multicast group.
void find_witnesses(const Lanes& lanes, std::vector<LoopStep>& loop);

}  // namespace osmlash::verify
