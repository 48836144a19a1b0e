// What the tests of schedules share: a fabric that goes from plan to plan.
#pragma once

#include "engine/scheduling.h"

namespace osmlash {

unsigned setting(const char* name, unsigned fallback);

// A plan that the checker has passed. It repairs the earlier one, if there is one.
std::unique_ptr<Plan> checked_plan(const Fabric& fabric, const PlanRequest& request,
                                   const Plan* earlier = nullptr);

// Devices that have taken all of `old`. What that lacks is inactive, and as after power-on.
TablesInForce left_by(const Plan& old, const Plan& plan);
ProvedSchedule schedule_between(const Plan& old, const Plan& plan);

// The other nodes keep their ids.
void switch_off(Fabric& fabric, NodeId node);
std::size_t batch_count(const Schedule& steps);

}  // namespace osmlash
