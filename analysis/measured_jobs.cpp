#include "analysis/measured_jobs.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "fabric/io/hostlist.h"

namespace osmlash {
namespace {

using HostsByPort = std::unordered_map<Guid, const Endpoint*>;

// Counts the job's servers and rails, and returns the rails that carry traffic.
JobGroups locate_job(const Job& job, const SwitchGraph& graph, const HostsByPort& hosts,
                     MeasuredJob& measured) {
  JobGroups rails;
  std::set<std::size_t> servers;
  for (const std::vector<Guid>& rail : job.rails) {
    Ranks ranks;
    for (std::size_t rank = 0; rank < rail.size(); ++rank) {
      if (rail[rank] == no_adapter) continue;
      const Endpoint& host = ranks.emplace_back(*hosts.at(rail[rank]));
      measured.ports.push_back({graph.switches[host.at].node, host.switch_port});
      servers.insert(rank);
    }
    if (ranks.size() > 1) rails.push_back(std::move(ranks));
  }
  measured.servers = servers.size();
  measured.rails = rails.size();
  return rails;
}

}  // namespace

double MeasuredJob::speed() const {
  double sum = 0;
  for (const Completion& one : completion.patterns) sum += one.share;
  return completion.patterns.empty() ? 1 : sum / static_cast<double>(completion.patterns.size());
}

const MeasuredJob* MeasuredJobs::on_line(std::size_t line) const {
  const auto found = std::ranges::lower_bound(each, line, {}, &MeasuredJob::line);
  return found != each.end() && found->line == line ? &*found : nullptr;
}

MeasuredJobs measure_jobs(const JobsFile& file, const Fabric& fabric, const SwitchGraph& graph,
                          const ForwardingTables& forwarding, unsigned threads) {
  const Placement placement = Servers(fabric, graph).place(file);
  MeasuredJobs all;
  for (const Placement::Absence& absence : placement.absences) {
    all.warnings.push_back(absence.warning);
  }
  if (placement.jobs.empty()) return all;

  HostsByPort hosts;
  for (const Endpoint& end : graph.endpoints) {
    if (end.is_host()) hosts.emplace(fabric.port(end.port).guid, &end);
  }
  all.each.resize(placement.jobs.size());
  std::vector<JobGroups> groups;
  groups.reserve(all.each.size());
  for (std::size_t i = 0; i < all.each.size(); ++i) {
    groups.push_back(locate_job(placement.jobs[i], graph, hosts, all.each[i]));
  }
  all.flows = measure_collectives(graph, forwarding, groups, threads);
  const std::vector<Collectives> flows = measure_each_job(graph, forwarding, groups);
  Completions completions = measure_completion(
      graph, forwarding, demand_of(fabric, graph, placement.jobs), {.threads = threads});
  all.completion = std::move(completions.overall);
  for (std::size_t i = 0; i < all.each.size(); ++i) {
    const ListedJob& listed = file.jobs[placement.listed_as[i]];
    MeasuredJob& job = all.each[i];
    job.line = listed.line;
    job.id = listed.id;
    job.hostlist = listed.hostlist;
    job.short_hostlist = compress_hostlist(listed.servers);
    job.flows = flows[i];
    job.completion = std::move(completions.jobs[i]);
  }
  return all;
}

}  // namespace osmlash
