#include "diagnosis/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "diagnosis/link_causes.h"

namespace osmlash {
namespace diagnosis {
namespace {

const Completion* slowest_steady(const JobCompletion& figures) {
  const Completion* slowest = nullptr;
  for (const Completion& one : figures.patterns) {
    if (one.pattern == Collective::Pairwise) continue;
    if (slowest == nullptr || one.share < slowest->share) slowest = &one;
  }
  return slowest;
}

bool is_modelled(CauseKind kind) {
  return kind != CauseKind::DeadRail && kind != CauseKind::ErringCable &&
         kind != CauseKind::Congestion;
}

// Routes that have not yet left a drained cable may pass the ceiling without it.
void lower_ceilings(const Scene& scene, const SwitchGraph& usable, Completions& all) {
  for (const Collective pattern : all_collectives) {
    const std::vector<Ceiling> ceilings = find_ceilings(usable, scene.demand, pattern);
    for (std::size_t job = 0; job < all.jobs.size(); ++job) {
      for (Completion& one : all.jobs[job].patterns) {
        if (one.pattern != pattern) continue;
        one.ceiling = std::max(one.share, std::min(one.ceiling, ceilings[job].alone));
      }
    }
  }
}

std::string verdict_on(const Job& job, const JobDiagnosis& found) {
  std::string title = title_of(job);
  if (!found.causes.empty()) {
    title[0] = title[0] == 'j' ? 'J' : 'T';
    const Cause& first = found.causes.front();
    if (first.cost >= 1) return fmt::format("{} may be stalled: {}.", title, first.what);
    return fmt::format("{} loses about {:.0f}% of its speed: {}.", title,
                       std::min(99.0, 100 * first.cost), first.what);
  }
  const Completion* slowest = slowest_steady(found.figures);
  if (slowest == nullptr || slowest->share > 1 - least_named_cost) {
    return fmt::format("Nothing in the fabric slows {}.", title);
  }
  return fmt::format(
      "Nothing in the fabric is at fault: {} gets {:.0f}% of its link rate in its slowest pattern, "
      "where the cabling allows at most {:.0f}%.",
      title, 100 * slowest->share, 100 * slowest->ceiling);
}

}  // namespace

std::string Scene::cable_at(PortRef end) const {
  return fmt::format("the cable from {} to {}", labels.of(end),
                     labels.of(fabric.port(end).peer.value_or(end)));
}

std::string and_more(std::size_t count) {
  return count > 1 ? fmt::format(" (and {} more)", count - 1) : "";
}

}  // namespace diagnosis

std::string_view name_of(CauseKind kind) {
  constexpr std::array names{"no_route",  "dead_rail",  "erring_cable", "slow_cable",
                             "drain",     "held_cable", "down_cable",   "shared_links",
                             "placement", "congestion"};
  return names.at(raw(kind));
}

std::string title_of(const Job& job) {
  if (!job.id.empty()) return "job " + job.id;
  return job.servers.empty() ? "the job" : "the job on " + job.servers.front();
}

std::vector<JobDiagnosis> diagnose(const Fabric& fabric, const SwitchGraph& graph,
                                   const ForwardingTables& forwarding, std::span<const Job> jobs,
                                   const Observations& seen, unsigned threads) {
  using namespace diagnosis;
  if (jobs.empty()) return {};
  const Scene scene{fabric, graph, forwarding, jobs, seen, threads};
  Completions actual = measure_completion(graph, forwarding, scene.demand, {.threads = threads});

  Causes causes(jobs.size());
  const SwitchGraph mended = add_slow_hosts(scene, causes);
  const Shortfalls shortfalls(scene, mended);
  if (std::ranges::equal(graph.endpoints, mended.endpoints, {}, &Endpoint::mbps, &Endpoint::mbps)) {
    add_link_causes(scene, mended, shortfalls, actual, causes);
  } else {
    const CompletionOptions steady{steady_collectives, false, threads};
    add_link_causes(scene, mended, shortfalls,
                    measure_completion(mended, forwarding, scene.demand, steady), causes);
  }
  if (!shortfalls.empty()) lower_ceilings(scene, shortfalls.usable(), actual);

  std::vector<double> expected;
  for (const JobCompletion& figures : actual.jobs) {
    const Completion* slowest = slowest_steady(figures);
    expected.push_back(slowest != nullptr ? slowest->share : 1);
  }
  add_dead_rails(scene, causes);
  add_erring_cables(scene, causes);
  add_congestion(scene, expected, causes);

  std::vector<JobDiagnosis> all;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    JobDiagnosis& found = all.emplace_back(
        JobDiagnosis{{}, std::move(actual.jobs[job]), expected[job], std::move(causes[job])});
    if (expected[job] == 0) {
      found.causes.push_back({CauseKind::NoRoute, 1, "some of its servers cannot reach each other",
                              "See `osmlash status` for what is down."});
    }
    for (const Cause& cause : found.causes) {
      if (!is_modelled(cause.kind)) found.speed *= 1 - cause.cost;
    }
    // In whole percent, so that rounding does not order what costs the same.
    std::ranges::stable_sort(found.causes, {}, [](const Cause& cause) {
      return std::pair(-std::lround(100 * cause.cost), cause.kind);
    });
    found.verdict = verdict_on(jobs[job], found);
  }
  return all;
}

}  // namespace osmlash
