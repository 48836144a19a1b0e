#include "diagnosis/link_causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "diagnosis/spread.h"

namespace osmlash::diagnosis {
namespace {

constexpr std::size_t most_wires_asked = 8;
constexpr std::size_t most_jobs_named = 3;

double loss_from(double possible, double share) { return possible > 0 ? 1 - share / possible : 0; }

// The figures of one job in one pattern.
struct Standing {
  std::size_t job;
  const Completion& actual;
  double alone;
  Ceiling usable;
  Ceiling intact;
  double packed;  // its ceiling on the fewest leaves
};

// Of each kind, the costliest stays.
void keep_costliest(std::vector<Cause>& causes, Cause cause) {
  if (cause.cost < least_named_cost) return;
  const auto same = std::ranges::find(causes, cause.kind, &Cause::kind);
  if (same == causes.end()) {
    causes.push_back(std::move(cause));
  } else if (cause.cost > same->cost) {
    *same = std::move(cause);
  }
}

// None if no other job takes the wires that limit it.
std::optional<Cause> blame_others(const Scene& scene, const Standing& standing, double cost) {
  if (cost < least_named_cost) return std::nullopt;
  Cause cause{CauseKind::SharedLinks,
              cost,
              {},
              "It will speed up when they end. To keep jobs apart, give Slurm the topology.conf "
              "that `osmlash topology` prints."};
  std::map<std::size_t, std::size_t> wires_shared;
  const std::span<const Wire> limits = standing.actual.limits;
  for (const Wire wire : limits.first(std::min(limits.size(), most_wires_asked))) {
    std::vector<std::size_t> others = scene.crossings.jobs_on(wire);
    std::erase(others, standing.job);
    for (const std::size_t other : others) ++wires_shared[other];
    if (!others.empty()) cause.cables.push_back(sender_of(scene.fabric, scene.graph, wire));
  }
  if (cause.cables.empty()) return std::nullopt;
  for (const auto& [other, count] : wires_shared) cause.jobs.push_back(other);
  std::ranges::stable_sort(cause.jobs, std::greater{},
                           [&](std::size_t other) { return wires_shared[other]; });
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(cause.jobs.size(), most_jobs_named); ++i) {
    names.push_back(title_of(scene.jobs[cause.jobs[i]]));
  }
  cause.what =
      fmt::format("it shares links, such as {}, with {}{}", scene.cable_at(cause.cables.front()),
                  fmt::join(names, ", "), and_more(cause.jobs.size() - names.size() + 1));
  return cause;
}

// A cable that is merely near the bottleneck is blamed only if the job's cuts are too narrow
// without it, or if other jobs do not explain the loss.
std::vector<const Shortfall*> shortfalls_behind(const Shortfalls& shortfalls,
                                                const Standing& standing) {
  auto found = shortfalls.among(standing.actual.limits);
  if (!found.empty()) return found;
  const bool is_too_narrow = standing.usable.among_others < 0.99 * standing.intact.among_others;
  if (is_too_narrow || loss_from(standing.alone, standing.actual.share) < least_named_cost) {
    found = shortfalls.beside(standing.actual.limits);
  }
  return found.empty() && is_too_narrow ? shortfalls.at_switches_of(standing.job) : found;
}

void explain(const Scene& scene, const Shortfalls& shortfalls, const Spread& spread,
             const Standing& standing, std::vector<Cause>& causes) {
  const double share = standing.actual.share;
  const Ceiling& intact = standing.intact;
  double sharing = std::min(1 - share, loss_from(intact.alone, intact.among_others));
  const auto found = shortfalls_behind(shortfalls, standing);
  if (found.empty()) sharing = std::max(sharing, loss_from(standing.alone, share));
  for (Cause& cause : blame(scene, found, loss_from(intact.among_others, share))) {
    keep_costliest(causes, std::move(cause));
  }
  auto others = blame_others(scene, standing, sharing);
  if (spread.is_scattered()) {
    const double crowding = others ? loss_from(standing.packed, intact.among_others) : 0;
    const double cost =
        std::max(loss_from(standing.packed, intact.alone), std::min(sharing, crowding));
    keep_costliest(causes, blame_placement(spread, cost));
  }
  if (others) keep_costliest(causes, std::move(*others));
}

}  // namespace

void add_link_causes(const Scene& scene, const SwitchGraph& hosts_mended,
                     const Shortfalls& shortfalls, const Completions& together, Causes& causes) {
  const std::vector<Spread> spreads = spreads_of(scene);
  std::vector<Job> packed_jobs;
  packed_jobs.reserve(spreads.size());
  for (const Spread& spread : spreads) packed_jobs.push_back(spread.packed);
  const Demand packed_demand = demand_of(scene.fabric, scene.graph, packed_jobs);
  const Completions alone = measure_completion(hosts_mended, scene.forwarding, scene.demand,
                                               {steady_collectives, true, scene.threads});
  Causes found(scene.jobs.size());
  for (const Collective pattern : steady_collectives) {
    const auto intact = find_ceilings(shortfalls.intact(), scene.demand, pattern);
    const auto usable =
        shortfalls.empty() ? intact : find_ceilings(shortfalls.usable(), scene.demand, pattern);
    const auto packed = find_ceilings(shortfalls.intact(), packed_demand, pattern);
    for (std::size_t job = 0; job < scene.jobs.size(); ++job) {
      const Completion* actual = together.jobs[job].find(pattern);
      if (actual == nullptr || actual->limits.empty()) continue;
      // No placement of a job changes what its storage can take.
      const double best = pattern == Collective::Storage ? 0 : packed[job].alone;
      explain(scene, shortfalls, spreads[job],
              {job, *actual, alone.jobs[job].find(pattern)->share, usable[job], intact[job], best},
              found[job]);
    }
  }
  for (std::size_t job = 0; job < found.size(); ++job) {
    std::ranges::move(found[job], std::back_inserter(causes[job]));
  }
}

}  // namespace osmlash::diagnosis
