// The SLs that the subnet administrator tells its clients to use.
#pragma once

#include "fabric/live/mad_port.h"
#include "fabric/live/memberships.h"

namespace osmlash {

// Fills in the path SLs and the SLs of the multicast trees. What the SA does not tell stays
// unknown, and `not_checked` says why.
void ask_for_sls(const MadPort& port, const ib_portid_t& sa, const Memberships& members,
                 bool all_paths, RoutingDumps& subnet);

}  // namespace osmlash
