// The causes that can be read off single ports.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "diagnosis/scene.h"
#include "fabric/slow_cables.h"

namespace osmlash::diagnosis {
namespace {

// Errors that count as bad are always worth naming.
constexpr double least_cost_of_errors = 0.1;

// Of the ports that cost one job something.
class WorstFirst {
 public:
  struct Entry {
    double cost;
    PortRef port;
    double figure;
  };

  void add(double cost, PortRef port, double figure) {
    if (cost >= least_named_cost) entries_.push_back({cost, port, figure});
  }

  // describe(worst) gives the cause's clause and remedy.
  template <class Describe>
  void name(CauseKind kind, std::vector<Cause>& causes, Describe describe) {
    if (entries_.empty()) return;
    std::ranges::stable_sort(entries_, std::greater{}, &Entry::cost);
    auto [what, remedy] = describe(entries_.front());
    Cause cause{kind, entries_.front().cost, what + and_more(entries_.size()), std::move(remedy)};
    for (const Entry& entry : entries_) cause.cables.push_back(entry.port);
    causes.push_back(std::move(cause));
  }

 private:
  std::vector<Entry> entries_;
};

std::string server_called(const Job& job, std::size_t rank) {
  return rank < job.servers.size() ? job.servers[rank] : fmt::format("rank {}", rank);
}

std::optional<Cause> absent_servers_of(const Job& job) {
  std::vector<std::size_t> absent;
  for (std::size_t rank = 0; rank < job.servers.size(); ++rank) {
    if (job.has_no_adapter(rank)) absent.push_back(rank);
  }
  if (absent.empty()) return std::nullopt;
  const std::string first = server_called(job, absent.front());
  return Cause{
      CauseKind::DeadRail, 1,
      fmt::format("{} has no live adapter in the fabric{}", first, and_more(absent.size())),
      fmt::format("Run ibstat on {}. If its port is active, its node description must "
                  "begin with the name that the scheduler uses.",
                  first)};
}

// A server's traffic must squeeze through the adapters that it has left.
std::optional<Cause> dead_adapters_of(const Job& job) {
  if (job.dead.empty()) return std::nullopt;
  std::map<std::uint32_t, std::size_t> lost;
  const DeadAdapter* worst = &job.dead.front();
  for (const DeadAdapter& dead : job.dead) {
    if (++lost[dead.server] > lost[worst->server]) worst = &dead;
  }
  const std::string server = server_called(job, worst->server);
  return Cause{
      CauseKind::DeadRail,
      static_cast<double>(lost[worst->server]) / static_cast<double>(job.rails.size()),
      fmt::format("{} has lost its adapter {}on rail {} of {}{}", server,
                  worst->name.empty() ? "" : worst->name + " ", worst->rail + 1, job.rails.size(),
                  and_more(job.dead.size())),
      fmt::format("Run ibstat on {0}, and check that adapter's cable. Until it is back, keep jobs "
                  "off {0}.",
                  server)};
}

}  // namespace

void add_dead_rails(const Scene& scene, Causes& causes) {
  for (std::size_t job = 0; job < scene.jobs.size(); ++job) {
    if (auto cause = absent_servers_of(scene.jobs[job])) causes[job].push_back(std::move(*cause));
    if (auto cause = dead_adapters_of(scene.jobs[job])) causes[job].push_back(std::move(*cause));
  }
}

void add_erring_cables(const Scene& scene, Causes& causes) {
  std::vector<WorstFirst> crossed(scene.jobs.size());
  for (const auto& [end, errors] : scene.seen.erring) {
    const double stalled = errors * stall_seconds_per_error;
    for (const std::size_t job : scene.crossings.jobs_across(end)) {
      crossed[job].add(std::max(least_cost_of_errors, stalled / (1 + stalled)), end, errors);
    }
  }
  for (std::size_t job = 0; job < crossed.size(); ++job) {
    crossed[job].name(CauseKind::ErringCable, causes[job], [&](const WorstFirst::Entry& worst) {
      const PortRef far = scene.fabric.port(worst.port).peer.value_or(worst.port);
      const bool can_drain = scene.fabric.nodes[worst.port.node].is_switch() &&
                             scene.fabric.nodes[far.node].is_switch();
      return std::pair(fmt::format("{} has {:.{}f} errors a minute", scene.cable_at(worst.port),
                                   60 * worst.figure, 60 * worst.figure < 10 ? 1 : 0),
                       can_drain ? "Drain the cable, then clean, reseat or replace it."
                                 : "Keep jobs off that server, then clean, reseat or replace the "
                                   "cable.");
    });
  }
}

void add_congestion(const Scene& scene, std::span<const double> expected, Causes& causes) {
  std::vector<WorstFirst> crossed(scene.jobs.size());
  for (const auto& [port, ticks] : scene.seen.waiting) {
    const double waiting = std::min(1.0, ticks * xmit_wait_tick_seconds);
    const auto wire = wire_from(scene.fabric, scene.graph, port);
    if (waiting < least_named_cost || !wire) continue;
    for (const std::size_t job : scene.crossings.jobs_on(*wire)) {
      if (expected[job] > 0) crossed[job].add(1 - (1 - waiting) / expected[job], port, waiting);
    }
  }
  for (std::size_t job = 0; job < crossed.size(); ++job) {
    crossed[job].name(CauseKind::Congestion, causes[job], [&](const WorstFirst::Entry& worst) {
      return std::pair(fmt::format("{} waits to send about {:.0f}% of the time",
                                   scene.labels.of(worst.port), 100 * worst.figure),
                       "Look beyond that port for a host that receives slowly, or for traffic that "
                       "the jobs file does not list, such as storage.");
    });
  }
}

SwitchGraph add_slow_hosts(const Scene& scene, Causes& causes) {
  std::map<PortRef, std::uint32_t> peers_mbps;
  for (const SlowCable& cable : find_slow_cables(scene.fabric, scene.graph)) {
    peers_mbps[cable.to] = scene.fabric.port(cable.usual).mbps;
  }
  SwitchGraph mended = scene.graph;
  std::vector<WorstFirst> slow(scene.jobs.size());
  std::set<std::pair<std::uint32_t, EndpointIndex>> named;
  for (const RankGroup& group : scene.demand.groups) {
    for (const EndpointIndex rank : group.ranks) {
      const Endpoint& host = scene.graph.endpoints[rank];
      const auto peers = peers_mbps.find(host.port);
      const std::uint32_t usual =
          std::max(group.mbps, peers == peers_mbps.end() ? 0 : peers->second);
      if (host.mbps == 0 || host.mbps >= usual || !named.emplace(group.job, rank).second) continue;
      mended.endpoints[rank].mbps = std::max(mended.endpoints[rank].mbps, usual);
      slow[group.job].add(1 - static_cast<double>(host.mbps) / usual, host.port, usual);
    }
  }
  for (std::size_t job = 0; job < slow.size(); ++job) {
    slow[job].name(CauseKind::SlowCable, causes[job], [&](const WorstFirst::Entry& worst) {
      return std::pair(
          fmt::format("{} runs at {}, not at {:g} Gb/s", scene.cable_at(worst.port),
                      rate_name_of(scene.fabric.port(worst.port)), worst.figure / 1000),
          "Keep jobs off that server, then reseat or replace the cable.");
    });
  }
  return mended;
}

}  // namespace osmlash::diagnosis
