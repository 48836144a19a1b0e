#pragma once

#include "engine/plan.h"
#include "maintenance/condition.h"

namespace osmlash {

// The log's lines on a new plan. What was said of the previous one is not said again.
std::vector<Notice> notices_of(const Plan& plan, const Plan* previous);

}  // namespace osmlash
