// Takes over forwarding tables of unknown origin.
#pragma once

#include <stdexcept>

#include "routing/route.h"

namespace osmlash {

struct NotAdoptable : std::exception {
  enum class Reason : std::uint8_t { TooFewRoutes, CreditLoop, NoEscapeTree, PathsTooLong };

  explicit NotAdoptable(Reason why) : reason(why) {}
  Reason reason;
};

// Keeps every whole route between hosts, in one layer, and adds the routes that are missing. Routes
// to and from switches move only if they must. Throws NotAdoptable.
Routing adopt(const SwitchGraph& graph, const ForwardingTables& found_tables,
              const RoutingRequest& request);

}  // namespace osmlash
