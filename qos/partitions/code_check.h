// Checks rates and MTUs, against the codes that OpenSM knows and against the members' links.
#pragma once

#include <vector>

#include "qos/partitions/partitions.h"

namespace osmlash::qos {

// Leaves a legal code in every rate and MTU. One that was legal is kept, even if members cannot
// join with it. Any other becomes the nearest to what was meant with which all members can.
void check_codes(std::vector<Definition>& definitions, const Partitions& partitions,
                 const Subnet& subnet, Findings& findings);

}  // namespace osmlash::qos
