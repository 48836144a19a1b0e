// Jobs for tests, and the figures that they get.
#pragma once

#include "fabric/dice.h"
#include "tests/unit/plans.h"
#include "verify/completion.h"

namespace osmlash {

inline Job job_on(const Fabric& fabric, std::span<const Endpoint> hosts) {
  Job job{{{}}};
  for (const Endpoint& host : hosts) job.rails.front().push_back(fabric.port(host.port).guid);
  return job;
}

// Every host in a job. Runs of neighbours are dealt to the jobs at random, as on a busy cluster.
inline std::vector<Job> job_mix(const RoutedFabric& routed, std::size_t count, Dice& dice) {
  const std::vector<Endpoint> hosts = hosts_by_name(routed.fabric, routed.graph);
  std::vector<std::vector<Endpoint>> members(count);
  for (std::size_t next = 0; next < hosts.size();) {
    std::vector<Endpoint>& job = members[dice.below(count)];
    for (std::size_t run = 1 + dice.below(6); run > 0 && next < hosts.size(); --run) {
      job.push_back(hosts[next++]);
    }
  }
  std::vector<Job> jobs;
  for (const std::vector<Endpoint>& job : members) {
    if (job.size() > 1) jobs.push_back(job_on(routed.fabric, job));
  }
  return jobs;
}

inline Completions completion_of(const RoutedFabric& routed, const std::vector<Job>& jobs) {
  return measure_completion(routed.graph, routed.tables.forwarding,
                            demand_of(routed.fabric, routed.graph, jobs));
}

inline double share_of(const RoutedFabric& routed, const std::vector<Job>& jobs,
                       Collective pattern) {
  return completion_of(routed, jobs).overall.find(pattern)->share;
}

}  // namespace osmlash
