// Gives the flows of the jobs' rings links of their own. A ring runs at the pace of its slowest
// flow, and each of its flows goes to another LID, so each can have the path that suits it.
#pragma once

#include "routing/passes/routing.h"

namespace osmlash {

struct RingFlow {
  SwitchId from{};
  SwitchId to{};
  Lid lid{};
  float weight = 1;        // the ports of its job, which all keep the pace of its slowest flow
  bool is_movable = true;  // for at most one flow to each LID
};

// Changes only entries toward the LIDs of movable flows, and only where they collide. The new paths
// are shortest, and ascend in the routing's channel order. The tables are the routing's at first,
// apart from the LIDs of flows that are not movable.
void route_rings(const SwitchGraph& graph, const Routing& routing, std::span<const RingFlow> flows,
                 ForwardingTables& forwarding);

// Whether these entries lead every switch to the root, and ascend in the routing's channel order.
bool fits_routing(const Routing& routing, TreeReader& reader, SwitchId root,
                  std::span<const PortNumber> column);

}  // namespace osmlash
