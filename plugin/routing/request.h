#pragma once

#include "engine/plan.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

// Our options and OpenSM's, some of which SIGHUP can change.
PlanRequest current_request(const Daemon& daemon);

}  // namespace osmlash
