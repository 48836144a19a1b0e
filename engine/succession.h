// What a new master makes of the tables that it finds. They are the truth that all subnet managers
// share, so it keeps them if they are sound, and reads from them what its predecessor kept out of
// use.
#pragma once

#include "engine/plan.h"

namespace osmlash {

struct TablesFound {
  const ForwardingTables& forwarding;
  std::vector<PortRef> inactive{};  // cables that came up while there was no master
  std::vector<PortRef> avoided{};   // cables that are to be kept out of use
  std::vector<PortRef> avoided_as_left{};
};

struct Succession {
  SharedBaseline baseline;  // null if the tables are not worth keeping, or cannot be kept
  std::optional<NotAdoptable::Reason> not_adopted;
  // An end of each working cable that the tables leave idle, though our routing would use it.
  std::vector<PortRef> idle;
  std::vector<PortRef> in_use;  // those of the avoided cables that entries lead to
};

// The baseline is the first of these that explains the tables: that of `as_left`, the plan that a
// stored state stands for; a full routing's; the tables themselves. `had_jobs` says that any host's
// routes may have been a job's.
Succession succeed(const RoutedFabric& seen, const PlanRequest& request, const TablesFound& found,
                   const Plan* as_left = nullptr, bool had_jobs = false);

}  // namespace osmlash
