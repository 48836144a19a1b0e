// What one set of tables gives each job of a jobs file.
#pragma once

#include <string>
#include <vector>

#include "fabric/io/servers.h"
#include "verify/bandwidth.h"
#include "verify/completion.h"

namespace osmlash {

// Every figure is with all jobs running at once.
struct MeasuredJob {
  std::size_t line = 0;
  std::string id;
  std::string hostlist;  // as written
  std::string short_hostlist;
  std::size_t servers = 0;  // those that the fabric has
  std::size_t rails = 0;
  std::vector<PortRef> ports;  // of the switches that its adapters are cabled to
  Collectives flows;
  JobCompletion completion;

  // The mean over its patterns, to rank jobs by.
  double speed() const;
};

struct MeasuredJobs {
  std::vector<MeasuredJob> each;  // in the order of the file, without those on one server
  Collectives flows;              // over all jobs
  JobCompletion completion;
  std::vector<std::string> warnings;

  const MeasuredJob* on_line(std::size_t line) const;
};

MeasuredJobs measure_jobs(const JobsFile& file, const Fabric& fabric, const SwitchGraph& graph,
                          const ForwardingTables& forwarding, unsigned threads);

}  // namespace osmlash
