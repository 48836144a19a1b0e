// Finds the LIDs in use around this host, without a subnet manager's help. It only reads.
#pragma once

#include "loopback/smp_channel.h"

namespace osmlash::loopback {

// The LIDs behind the cable of a port of the channel's adapter: all that the switch there forwards,
// or those of the host there. A neighbour that does not answer adds nothing.
LidSet lids_behind(SmpChannel& channel, PortNumber port);

// The same for those ports of the channel's adapter that have a number above `listed`, and their
// own LIDs too. The simulator, for one, lists only an adapter's first port.
LidSet lids_of_unlisted_ports(SmpChannel& channel, PortNumber listed);

}  // namespace osmlash::loopback
