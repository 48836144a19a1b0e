// Checks the members of partitions against the ports that there are.
#pragma once

#include "qos/partitions/partitions.h"

namespace osmlash::qos {

// Warns of GUIDs that are no port of the fabric, and of ports in more partitions than their P_Key
// tables hold.
void check_members(const std::vector<Definition>& definitions, const Partitions& partitions,
                   const Subnet& subnet, Findings& findings);

}  // namespace osmlash::qos
