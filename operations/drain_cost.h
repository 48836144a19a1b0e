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

// The tables that a plan leads to, once the jobs' routes have been searched for anew.
ForwardingTables with_searched_jobs(const Plan& plan);

// Both plans are of one fabric.
DrainCost cost_of_drain(const Plan& now, const Plan& after);

}  // namespace osmlash
