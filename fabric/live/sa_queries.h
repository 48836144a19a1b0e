// The SLs that the subnet administrator tells its clients to use.
#pragma once

#include "fabric/live/mad_port.h"

namespace osmlash {

// Fills in the path SLs and the SLs of the multicast trees, or says in `not_checked` why not.
void ask_for_sls(const MadPort& port, const ib_portid_t& sa, bool all_paths, RoutingDumps& subnet);

}  // namespace osmlash
