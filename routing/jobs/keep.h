// Carries the jobs' routes over a fault or a restart, without a search.
#pragma once

#include "routing/jobs/search.h"

namespace osmlash {

struct KeptRoutes {
  LaidRoutes routes;
  std::vector<std::uint8_t> broken;  // by job: one of its flows has another path now
  std::vector<std::uint8_t>
      unusual;  // by job: the entries toward one of its ports are not the usual ones
};

// The usual tables, but toward the receivers of this demand the entries in force, as far as they
// are still whole and safe.
KeptRoutes keep_routes(const UsualRoutes& usual, const Demand& demand,
                       const ForwardingTables& in_force);

}  // namespace osmlash
