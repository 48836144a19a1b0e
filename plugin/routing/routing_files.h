// Where routings are stored. Each OpenSM writes a file of its own, and reads the newest one that is
// of its subnet. So those of two subnets keep apart, and a standby follows its master.
#pragma once

#include "engine/plan.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

struct StoredRouting {
  SharedBaseline baseline;         // null unless one suits this fabric and these options
  bool has_other_options = false;  // so the operator wants other tables than the switches hold
};

// Logs the files that it ignores. If our own file is of another subnet, it is set aside for the
// OpenSM of that one.
StoredRouting load_baseline(const Daemon& daemon, const Fabric& fabric, const PlanRequest& request);
// Throws std::system_error.
void store_baseline(const Daemon& daemon, const Baseline& baseline);

}  // namespace osmlash
