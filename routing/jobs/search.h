// Routes for the whole demand of jobs: all-to-alls, rings, trees, pipelines and storage at once.
#pragma once

#include <optional>
#include <stop_token>

#include "fabric/demand.h"
#include "routing/jobs/approaches.h"

namespace osmlash {

// Whole tables. Both they and the usual ones ascend in the order.
struct LaidRoutes {
  ForwardingTables forwarding;
  ChannelOrder order;
};

// Searches for the jobs that are marked `movable`, from the tables `start`. The other jobs keep
// their paths, and their pace. It changes only entries toward base LIDs that the movable jobs send
// to, and depends on nothing but its arguments. Empty if it finds nothing better, or is stopped.
//
// Each column of `start` is the usual one or that in force. The result's order admits the tables in
// force too, so there is a direct way from them.
std::optional<LaidRoutes> search_routes(const UsualRoutes& usual, const LaidRoutes& in_force,
                                        const ForwardingTables& start, const Demand& demand,
                                        std::span<const std::uint8_t> movable,
                                        const std::stop_token& stop);

}  // namespace osmlash
