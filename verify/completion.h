// When collectives end. A job is as fast as its slowest rank, so its figure is the time that it
// would take with every adapter at its link rate, over the time that it takes.
//
// All jobs start a pattern together and run it once, with messages of one size, to base LIDs. Links
// are shared fairly between flows. There are no buffers, and so no head-of-line blocking.
#pragma once

#include <span>
#include <vector>

#include "fabric/demand.h"
#include "fabric/tables.h"

namespace osmlash {

// One direction of the cable in a switch's port.
struct Wire {
  SwitchId at{};
  PortNumber port{};
  bool from_host = false;  // else it leaves the switch
  auto operator<=>(const Wire&) const = default;
};

struct Completion {
  Collective pattern{};
  double share = 0;            // of the link rate; 0 if a flow is not delivered
  double ceiling = 1;          // that no routing passes, even with no other job; see Ceiling
  std::vector<Wire> limits{};  // those that set the share, worst first; none at the full rate
};

struct JobCompletion {
  std::uint32_t mbps = 0;            // the link rate; 0 if it is unknown
  std::vector<Completion> patterns;  // those that it has, in the order of all_collectives

  const Completion* find(Collective pattern) const;
};

struct Completions {
  std::vector<JobCompletion> jobs;
  // The mean over all ranks of their job's figures, with the limits of the slowest job.
  JobCompletion overall;
};

struct CompletionOptions {
  std::span<const Collective> patterns = all_collectives;
  bool each_job_alone = false;
  unsigned threads = 1;  // the result is the same for any number
};

// A large job's pairwise and ring figures come from a sample of its steps. A link of unknown speed
// counts as fast as most hosts' are.
Completions measure_completion(const SwitchGraph& graph, const ForwardingTables& forwarding,
                               const Demand& demand, const CompletionOptions& options = {});

// What cuts of the cabling allow: each host's cable, the cables of each switch and each pod, and
// for an all-to-all also those between its first ranks and the rest, and all cables over the
// distances that it must go. Flows of rings, trees and pipelines count whole. The best routing may
// stay below it.
struct Ceiling {
  double alone = 1;
  double among_others = 1;  // if each cut slows all jobs that cross it alike
};
// One for each job.
std::vector<Ceiling> find_ceilings(const SwitchGraph& graph, const Demand& demand,
                                   Collective pattern);

// For each job, the wires that any of its flows takes, in ascending order.
std::vector<std::vector<Wire>> wires_of_jobs(const SwitchGraph& graph,
                                             const ForwardingTables& forwarding,
                                             const Demand& demand);

}  // namespace osmlash
