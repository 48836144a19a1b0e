#pragma once

#include "engine/plan.h"

namespace osmlash {

// Routes, and derives the SLs, SL2VL tables and multicast trees. Nothing is checked yet. Only a
// repair needs the baseline.
Plan solve(const Fabric& fabric, const PlanRequest& request, Method method,
           const Baseline* baseline);

}  // namespace osmlash
