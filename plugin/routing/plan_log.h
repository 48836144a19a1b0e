#pragma once

#include "engine/plan.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

// What was said of the previous plan, if there is one, is not said again.
void log_plan(const Daemon& daemon, const Plan& plan, const Plan* previous);

// Takes as long as a full routing, and needs no lock.
void log_gain_of_rebalance(const Daemon& daemon, const Plan& plan);

}  // namespace osmlash
