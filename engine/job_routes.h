#pragma once

#include "engine/plan.h"

namespace osmlash {

// The plan's tables without jobs, changed for the rings of its request's jobs. A job that was
// running before keeps the entries that the switches hold, unless a fault has touched its routes.
// `usable` is the plan's graph without the avoided cables, and `routing` is on that.
ForwardingTables with_job_routes(const Plan& plan, const SwitchGraph& usable,
                                 const Routing& routing, const Past& past);

}  // namespace osmlash
