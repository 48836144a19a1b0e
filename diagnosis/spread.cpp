#include "diagnosis/spread.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace osmlash::diagnosis {
namespace {

using LeafOfPort = std::unordered_map<Guid, SwitchId>;

// A server may have several adapters on one leaf.
std::size_t rails_on_first_leaf(const Job& job, const LeafOfPort& leaf_of) {
  const std::vector<Guid>& first = job.rails.front();
  const auto live = std::ranges::find_if(first, [&](Guid port) { return leaf_of.contains(port); });
  const auto rank = static_cast<std::size_t>(live - first.begin());
  return static_cast<std::size_t>(std::ranges::count_if(job.rails, [&](const auto& rail) {
    const auto found = rank < rail.size() ? leaf_of.find(rail[rank]) : leaf_of.end();
    return found != leaf_of.end() && found->second == leaf_of.at(*live);
  }));
}

Spread spread_of(const Scene& scene, const Job& job, const LeafOfPort& leaf_of) {
  if (job.rails.empty()) return {};
  Spread spread;
  std::set<SwitchId> distinct;
  SwitchId last = no_switch;
  for (const Guid port : job.rails.front()) {
    const auto found = leaf_of.find(port);
    if (found == leaf_of.end()) continue;
    ++spread.servers;
    if (found->second != last) ++spread.runs;
    distinct.insert(last = found->second);
  }
  spread.leaves = distinct.size();
  if (distinct.empty()) return spread;

  std::vector<SwitchId> leaves(distinct.begin(), distinct.end());
  std::ranges::stable_sort(leaves, std::greater{},
                           [&](SwitchId sw) { return scene.graph.switches[sw].host_count; });
  Job packed{std::vector<std::vector<Guid>>(rails_on_first_leaf(job, leaf_of)), {}, job.layout};
  const std::size_t wanted = spread.servers * packed.rails.size();
  std::size_t placed = 0;
  for (auto leaf = leaves.begin(); leaf != leaves.end() && placed < wanted; ++leaf) {
    ++spread.fewest_leaves;
    for (const Endpoint& end : scene.graph.endpoints_at(*leaf)) {
      if (!end.is_host() || placed == wanted) continue;
      packed.rails[placed++ % packed.rails.size()].push_back(scene.fabric.port(end.port).guid);
    }
  }
  if (spread.is_scattered()) spread.packed = std::move(packed);
  return spread;
}

}  // namespace

std::vector<Spread> spreads_of(const Scene& scene) {
  LeafOfPort leaf_of;
  for (const Endpoint& end : scene.graph.endpoints) {
    if (end.is_host()) leaf_of.emplace(scene.fabric.port(end.port).guid, end.at);
  }
  leaf_of.erase(no_adapter);
  std::vector<Spread> spreads;
  spreads.reserve(scene.jobs.size());
  for (const Job& job : scene.jobs) spreads.push_back(spread_of(scene, job, leaf_of));
  return spreads;
}

Cause blame_placement(const Spread& spread, double cost) {
  if (spread.leaves > spread.fewest_leaves) {
    return {CauseKind::Placement, cost,
            fmt::format("its {} servers lie on {} leaves, where {} would hold them", spread.servers,
                        spread.leaves, spread.fewest_leaves),
            fmt::format("Give Slurm the topology.conf that `osmlash topology` prints, and submit "
                        "with --switches={}.",
                        spread.fewest_leaves)};
  }
  return {
      CauseKind::Placement, cost,
      fmt::format("its ranks change leaf {} times among {} leaves", spread.runs - 1, spread.leaves),
      "Give Slurm the topology.conf that `osmlash topology` prints, and set "
      "TopologyParam=SwitchAsNodeRank."};
}

}  // namespace osmlash::diagnosis
