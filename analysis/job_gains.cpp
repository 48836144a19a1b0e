#include "analysis/job_gains.h"

#include <unordered_map>

#include "base/progress.h"

namespace osmlash {
namespace {

std::vector<JobGroups> groups_of(const std::vector<Job>& jobs, const RoutedFabric& routed) {
  std::unordered_map<Guid, const Endpoint*> hosts;
  for (const Endpoint& end : routed.graph.endpoints) {
    if (end.is_host()) hosts.emplace(routed.fabric.port(end.port).guid, &end);
  }
  std::vector<JobGroups> groups;
  for (const Job& job : jobs) {
    JobGroups& rails = groups.emplace_back();
    for (const std::vector<Guid>& rail : job.rails) {
      Ranks& ranks = rails.emplace_back();
      for (const Guid port : rail) {
        if (port != no_adapter) ranks.push_back(*hosts.at(port));
      }
      if (ranks.size() < 2) rails.pop_back();
    }
  }
  return groups;
}

}  // namespace

JobGains measure_job_gains(const JobsFile& file, const RoutedFabric& before,
                           const RoutedFabric& after, unsigned threads) {
  const Progress progress("Measuring the jobs");
  const Placement placement = Servers(after.fabric).place(file);
  const auto measure = [&](const RoutedFabric& routed) {
    const auto groups = groups_of(placement.jobs, routed);
    return std::pair(measure_collectives(routed.graph, routed.tables.forwarding, groups, threads),
                     measure_each_job(routed.graph, routed.tables.forwarding, groups));
  };
  const auto [all_before, each_before] = measure(before);
  const auto [all_after, each_after] = measure(after);

  JobGains gains{{}, all_before, all_after, {}};
  for (std::size_t i = 0; i < placement.jobs.size(); ++i) {
    const ListedJob& listed = file.jobs[placement.listed_as[i]];
    const auto& rails = placement.jobs[i].rails;
    gains.jobs.push_back({listed.line, listed.hostlist, rails.front().size(), rails.size(),
                          each_before[i], each_after[i]});
  }
  for (const Placement::Absence& absence : placement.absences) {
    gains.warnings.push_back(absence.warning);
  }
  return gains;
}

}  // namespace osmlash
