// Where routings are stored. Each OpenSM writes a file of its own, and reads the newest one that is
// of its subnet. So those of two subnets keep apart, and a standby follows its master.
#pragma once

#include "engine/plan.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

// Null unless one suits this fabric and these options. Logs the files that it cannot read. If our
// own file is of another subnet, it is set aside for the OpenSM of that one.
std::shared_ptr<const Baseline> load_baseline(const Daemon& daemon, const Fabric& fabric,
                                              const PlanRequest& request);
// Throws std::system_error.
void store_baseline(const Daemon& daemon, const Baseline& baseline);

}  // namespace osmlash
