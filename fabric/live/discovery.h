// The cabling of the subnet, as libibnetdisc finds it.
#pragma once

#include <string>
#include <vector>

#include "fabric/live/mad_port.h"

namespace osmlash {

// How to reach a node, and how far a switch's tables go.
struct NodeAccess {
  ib_portid_t route{};  // directed, so it works whatever the forwarding tables say
  unsigned highest_lid = 0;
  unsigned multicast_lids = 0;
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
