// What routes that follow the jobs give each job.
#pragma once

#include <string>
#include <vector>

#include "fabric/io/servers.h"
#include "verify/bandwidth.h"

namespace osmlash {

// Every figure is with all jobs running at once.
struct JobGain {
  std::size_t line = 0;
  std::string hostlist;
  std::size_t servers = 0;  // those that the fabric has
  std::size_t rails = 0;
  Collectives before;
  Collectives after;
};

struct JobGains {
  std::vector<JobGain> jobs;  // in the order of the file, without those on one server
  Collectives before;         // over the flows of all jobs
  Collectives after;
  std::vector<std::string> warnings;
};

// Both routings are of one fabric, and `after` is the one that follows the jobs.
JobGains measure_job_gains(const JobsFile& file, const RoutedFabric& before,
                           const RoutedFabric& after, unsigned threads);

}  // namespace osmlash
