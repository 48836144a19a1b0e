// The routes of the running jobs, laid over a plan's usual ones.
#pragma once

#include <stop_token>

#include "engine/plan.h"

namespace osmlash {

struct JobRoutes {
  std::vector<Job> served;      // those that need no further search
  ForwardingTables forwarding;  // whole tables, on the plan's graph
  ChannelOrder order;           // both these and the usual routes ascend in it
  std::vector<Job> routed{};    // those whose entries these are: the served, and the damaged
};

// Without a search, so that a repair need not wait: the entries in force toward the request's jobs,
// where they still fit. `plan.routing` is the usual one. After a restart there is no `previous`.
JobRoutes keep_job_routes(const Plan& plan, const Plan* previous, const ForwardingTables* in_force);

// Starts from `plan.job_routes`, which may be null. It only reads the plan, so any thread may run
// it. The result is of no use once it has been stopped.
JobRoutes search_job_routes(const Plan& plan, const std::vector<Job>& jobs,
                            const std::stop_token& stop = {});

}  // namespace osmlash
