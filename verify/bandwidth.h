// What flows between hosts get when they run at once and share the links between switches.
#pragma once

#include <span>
#include <vector>

#include "base/limits.h"
#include "fabric/tables.h"

namespace osmlash {

// A flow goes to its destination's base LID, and gets nothing if it is not delivered.
struct FlowRate {
  double share = 0;  // of the link rate of most hosts, and at most 1
  double gbps = 0;   // an equal part of its busiest link, within the cables of its two hosts
};

// The mean flow when the hosts are paired off at random. The pairings are the same in every call.
// Like all figures here, it is the same for any number of threads, and 0 with fewer than two hosts.
FlowRate measure_pairings(const SwitchGraph& graph, const ForwardingTables& forwarding,
                          unsigned threads = 1, unsigned rounds = limits::bandwidth_pairings);

// Hosts that talk among themselves, in the order of their ranks.
using Ranks = std::vector<Endpoint>;
// The groups of one job, such as one for each rail.
using JobGroups = std::vector<Ranks>;

struct Collectives {
  // In a step of an all-to-all, rank i of each group sends to rank i + k. These are the mean and
  // the slowest flow of a step, averaged over steps with random k.
  FlowRate shift;
  FlowRate shift_slowest;
  // Rank i sends to rank i + 1, and all flows of a job keep the pace of its slowest. The mean flow.
  FlowRate ring;
};

// All groups of all jobs run at once.
Collectives measure_collectives(const SwitchGraph& graph, const ForwardingTables& forwarding,
                                std::span<const JobGroups> jobs, unsigned threads = 1);

// The same flows, job by job.
std::vector<Collectives> measure_each_job(const SwitchGraph& graph,
                                          const ForwardingTables& forwarding,
                                          std::span<const JobGroups> jobs);

// Shares of a link, from the first few pairings and steps only: enough to choose between two sets
// of tables for one graph, since both meet the same flows.
struct BandwidthEstimate {
  double pairings = 0;
  double shift = 0;
};
BandwidthEstimate estimate_bandwidth(const SwitchGraph& graph, const ForwardingTables& forwarding,
                                     const Ranks& ranks, unsigned threads = 1);

}  // namespace osmlash
