#include "fabric/io/servers.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/limits.h"
#include "fabric/host_order.h"
#include "fabric/io/scanner.h"
#include "fabric/io/server_rails.h"

namespace osmlash {
namespace {

std::string folded_server_name(std::string_view name) {
  std::string folded(name);
  for (char& c : folded) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return folded;
}

std::string short_server_name(std::string_view name) {
  return folded_server_name(name.substr(0, name.find('.')));
}

std::string adapter_name_of(const Node& node) {
  Scanner description(node.name);
  description.take(server_of(node));
  return std::string(description.rest());
}

// Places the lines of one file.
class JobPlacer {
 public:
  JobPlacer(const Servers& servers, const JobsFile& file) : servers_(servers), file_(file) {}

  Placement place() {
    const std::vector<Guid> common_storage = ports_of(file_.storage, file_.storage_line);
    for (std::size_t index = 0; index < file_.jobs.size(); ++index) {
      const ListedJob& listed = file_.jobs[index];
      Job job = job_of(listed);
      job.storage = listed.storage.empty() ? common_storage : ports_of(listed.storage, listed.line);
      count_ports(job.storage.size(), listed.line);
      const std::ptrdiff_t fewest = job.storage.empty() ? 2 : 1;
      if (std::ranges::none_of(job.rails, [&](const std::vector<Guid>& rail) {
            return std::ssize(rail) - std::ranges::count(rail, no_adapter) >= fewest;
          })) {
        placement_.unconnected.push_back(std::move(job));
        continue;
      }
      placement_.jobs.push_back(std::move(job));
      placement_.listed_as.push_back(index);
    }
    return std::move(placement_);
  }

 private:
  Job job_of(const ListedJob& listed) {
    Job job{{}, listed.id, listed.layout, {}, listed.servers};
    const std::vector<const Server*> found = find_all(listed.servers, listed.line);
    for (std::uint32_t rank = 0; rank < found.size(); ++rank) {
      if (found[rank] == nullptr) continue;
      job.servers[rank] = found[rank]->name;
      for (std::uint32_t rail = 0; rail < found[rank]->rails.size(); ++rail) {
        if (rail == job.rails.size()) {
          count_ports(found.size(), listed.line);
          job.rails.emplace_back(found.size(), no_adapter);
        }
        const Server::Adapter& adapter = found[rank]->rails[rail];
        job.rails[rail][rank] = adapter.port;
        if (adapter.port == no_adapter) job.dead.push_back({rank, rail, adapter.name});
      }
    }
    return job;
  }

  std::vector<Guid> ports_of(const std::vector<std::string>& names, std::size_t line) {
    std::vector<Guid> ports;
    for (const Server* server : find_all(names, line)) {
      if (server == nullptr) continue;
      for (const Server::Adapter& adapter : server->rails) ports.push_back(adapter.port);
    }
    std::erase(ports, no_adapter);
    return ports;
  }

  // Null for a name that is absent or ambiguous, or that spells an earlier server another way.
  std::vector<const Server*> find_all(const std::vector<std::string>& names, std::size_t line) {
    std::vector<const Server*> found;
    std::unordered_set<const Server*> seen;
    std::vector<std::string_view> absent;
    bool is_ambiguous = false;
    for (const std::string& name : names) {
      const std::vector<const Server*> matches = servers_.find(name);
      found.push_back(matches.size() == 1 && seen.insert(matches[0]).second ? matches[0] : nullptr);
      if (matches.empty()) absent.emplace_back(name);
      if (matches.size() > 1 && !std::exchange(is_ambiguous, true)) {
        warn(name, line,
             fmt::format(R"(could be "{}" or "{}", and is left out)", matches[0]->name,
                         matches[1]->name));
      }
    }
    if (absent.size() == 1) warn(absent[0], line, "is not in the fabric, and is left out");
    if (absent.size() > 1) {
      warn(absent[0], line,
           fmt::format("and {} more are not in the fabric, and are left out", absent.size() - 1));
    }
    return found;
  }

  void warn(std::string_view server, std::size_t line, std::string_view what) {
    placement_.absences.push_back(
        {std::string(server),
         error_at(file_.name, line, fmt::format("server \"{}\" {}", server, what)).what()});
  }

  void count_ports(std::size_t more, std::size_t line) {
    port_count_ += more;
    if (port_count_ <= limits::max_job_members) return;
    throw error_at(file_.name, line,
                   fmt::format("the limit is {} ports in all jobs", limits::max_job_members));
  }

  const Servers& servers_;
  const JobsFile& file_;
  Placement placement_;
  std::size_t port_count_ = 0;
};

}  // namespace

Servers::Servers(const Fabric& fabric, const SwitchGraph& graph) {
  std::vector<std::vector<Endpoint>> adapters;
  for (const Endpoint& end : graph.endpoints) {
    if (!end.is_host()) continue;
    const std::string_view name = server_of(fabric.nodes[end.port.node]);
    const auto [entry, is_new] = by_name_.emplace(name, servers_.size());
    if (is_new) {
      by_short_name_[short_server_name(name)].push_back(servers_.size());
      servers_.push_back({std::string(name), {}});
      adapters.emplace_back();
    }
    adapters[entry->second].push_back(end);
  }
  for (std::size_t i = 0; i < servers_.size(); ++i) {
    if (adapters[i].size() > 1) sort_by_name(fabric, adapters[i]);
    for (const Endpoint& host : adapters[i]) {
      servers_[i].rails.push_back(
          {fabric.port(host.port).guid, adapter_name_of(fabric.nodes[host.port.node]), host.at});
    }
  }
  mark_dead_adapters(servers_);
}

std::vector<const Server*> Servers::find(std::string_view name) const {
  if (const auto exact = by_name_.find(std::string(name)); exact != by_name_.end()) {
    return {&servers_[exact->second]};
  }
  const auto similar = by_short_name_.find(short_server_name(name));
  if (similar == by_short_name_.end()) return {};
  const std::string wanted = folded_server_name(name) + '.';
  std::vector<const Server*> in_another_case;
  std::vector<const Server*> by_domain;
  for (const std::size_t index : similar->second) {
    const std::string own = folded_server_name(servers_[index].name) + '.';
    if (own == wanted) in_another_case.push_back(&servers_[index]);
    if (own.starts_with(wanted) || wanted.starts_with(own)) by_domain.push_back(&servers_[index]);
  }
  return in_another_case.empty() ? by_domain : in_another_case;
}

JobsFile Servers::read_jobs(std::string_view text, std::string file_name) const {
  JobsFile file = parse_jobs(text, std::move(file_name));
  if (file.may_be_cut && find(file.jobs.back().servers.back()).empty()) {
    throw error_at(file.name, file.jobs.back().line,
                   fmt::format("the file ends, without a line end, in \"{}\", which is no server "
                               "of the fabric; is it cut short?",
                               file.jobs.back().servers.back()));
  }
  place(file);
  return file;
}

Placement Servers::place(const JobsFile& file) const { return JobPlacer(*this, file).place(); }

}  // namespace osmlash
