// The cabling of the subnet, as libibnetdisc finds it.
#pragma once

#include <string>
#include <vector>

#include "fabric/live/mad_port.h"

namespace osmlash {

// How to reach a node, and how far its tables go.
struct NodeAccess {
  ib_portid_t route{};  // directed, so it works whatever the forwarding tables say
  unsigned highest_lid = 0;
  unsigned multicast_lids = 0;
  unsigned pkeys = 0;  // in the table of each end port
};

struct Discovery {
  Fabric fabric;  // with the cables that carry data
  IdVector<NodeId, NodeAccess> access;
  ib_portid_t sa{};
  std::vector<std::string> not_checked;
};

// Throws std::runtime_error.
Discovery discover(const ScanOptions& options);

}  // namespace osmlash
