#include "fabric/io/servers.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.h"
#include "fabric/host_order.h"
#include "fabric/io/scanner.h"

namespace osmlash {
namespace {

void add_server(Job& job, const std::vector<Guid>& ports) {
  job.rails.resize(std::max(job.rails.size(), ports.size()));
  for (std::size_t rail = 0; rail < ports.size(); ++rail) job.rails[rail].push_back(ports[rail]);
}

Placement::Absence absence(const JobsFile& file, const ListedJob& listed,
                           const std::vector<std::string_view>& absent) {
  const std::string message =
      absent.size() == 1
          ? fmt::format("server \"{}\" is not in the fabric, and is left out", absent.front())
          : fmt::format("server \"{}\" and {} more are not in the fabric, and are left out",
                        absent.front(), absent.size() - 1);
  return {std::string(absent.front()), error_at(file.name, listed.line, message).what()};
}

}  // namespace

Servers::Servers(const Fabric& fabric) {
  const SwitchGraph graph(fabric);
  std::unordered_map<std::string_view, std::vector<Endpoint>> adapters;
  for (const Endpoint& end : graph.endpoints) {
    if (end.is_host()) adapters[server_of(fabric.nodes[end.port.node])].push_back(end);
  }
  for (auto& [server, hosts] : adapters) {
    sort_by_name(fabric, hosts);
    std::vector<Guid>& ports = ports_[std::string(server)];
    for (const Endpoint& host : hosts) ports.push_back(fabric.port(host.port).guid);
  }
}

JobsFile Servers::read_jobs(std::string_view text, std::string file_name) const {
  JobsFile file = parse_jobs(text, std::move(file_name));
  if (file.may_be_cut && !ports_.contains(file.jobs.back().servers.back())) {
    throw error_at(file.name, file.jobs.back().line,
                   fmt::format("the file ends, without a line end, in \"{}\", which is no server "
                               "of the fabric; is it cut short?",
                               file.jobs.back().servers.back()));
  }
  place(file);
  return file;
}

Placement Servers::place(const JobsFile& file) const {
  Placement placement;
  std::size_t port_count = 0;
  for (std::size_t index = 0; index < file.jobs.size(); ++index) {
    const ListedJob& listed = file.jobs[index];
    Job job;
    std::vector<std::string_view> absent;
    for (const std::string& server : listed.servers) {
      const auto found = ports_.find(server);
      if (found == ports_.end()) {
        absent.emplace_back(server);
        continue;
      }
      port_count += found->second.size();
      if (port_count > limits::max_job_members) {
        throw error_at(file.name, listed.line,
                       fmt::format("the limit is {} ports in all jobs", limits::max_job_members));
      }
      add_server(job, found->second);
    }
    if (!absent.empty()) placement.absences.push_back(absence(file, listed, absent));
    std::erase_if(job.rails, [](const std::vector<Guid>& rail) { return rail.size() < 2; });
    if (job.rails.empty()) continue;
    placement.jobs.push_back(std::move(job));
    placement.listed_as.push_back(index);
  }
  return placement;
}

}  // namespace osmlash
