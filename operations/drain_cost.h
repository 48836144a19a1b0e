// What a drain costs the fabric and each running job.
#pragma once

#include "engine/plan.h"

namespace osmlash {

// Shares of the link rate.
struct Slowdown {
  std::string job;  // empty for the fabric
  double now = 1;   // the fabric's all-to-all ceiling, or a job's slowest steady pattern
  double after = 1;
  double loss = 0;  // with the drains before it, so that small steps do not add up unseen
};

struct DrainCost {
  Slowdown fabric;
  std::vector<Slowdown> jobs;  // those that lose something, the worst first
};

// Both plans are of one fabric. The jobs' routes are searched for anew, as they will be.
DrainCost cost_of_drain(const Plan& now, const Plan& after);

}  // namespace osmlash
