// What all parts of a diagnosis start from, and the words that they share.
#pragma once

#include "diagnosis/crossings.h"
#include "diagnosis/diagnosis.h"
#include "fabric/io/node_names.h"

namespace osmlash::diagnosis {

struct Scene {
  const Fabric& fabric;
  const SwitchGraph& graph;
  const ForwardingTables& forwarding;
  std::span<const Job> jobs;
  const Observations& seen;
  unsigned threads;

  Demand demand = demand_of(fabric, graph, jobs);
  Crossings crossings{fabric, graph, forwarding, jobs};
  Labels labels{fabric, graph};

  // "the cable from leaf3 port 7 to spine1 port 3".
  std::string cable_at(PortRef end) const;
};

// By job.
using Causes = std::vector<std::vector<Cause>>;

// ", and 3 more", or nothing for a count of 1.
std::string and_more(std::size_t count);

// Causes that the completion model does not see: dead rails, errors and waiting ports. The last
// counts only as far as it passes what the model expects of the job.
void add_dead_rails(const Scene& scene, Causes& causes);
void add_erring_cables(const Scene& scene, Causes& causes);
void add_congestion(const Scene& scene, std::span<const double> expected, Causes& causes);

// Names the hosts' slow cables, and returns the graph as if they ran like the job's others.
SwitchGraph add_slow_hosts(const Scene& scene, Causes& causes);

}  // namespace osmlash::diagnosis
