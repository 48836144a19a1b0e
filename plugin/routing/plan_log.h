#pragma once

#include "engine/plan.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

// What was said of the previous plan, if there is one, is not said again.
void log_plan(const Daemon& daemon, const Plan& plan, const Plan* previous);

}  // namespace osmlash
