#include "fabric/switch_groups.h"

#include <algorithm>
#include <iterator>

#include "fabric/components.h"
#include "fabric/majority.h"
#include "fabric/pods.h"

namespace osmlash {
namespace {

// From which level on each link joins the groups of its ends.
using JoiningLevels = IdVector<LinkId, unsigned>;
constexpr unsigned joins_last = unreachable;

JoiningLevels joining_levels_of_tree(const SwitchGraph& graph, const Pods& pods) {
  JoiningLevels levels;
  for (const Link& link : graph.links) {
    const unsigned near = pods.level(link.from);
    const unsigned far = pods.level(link.to);
    const bool is_up_or_down = near != far && !pods.is_stray(link);
    levels.push_back(is_up_or_down ? std::max(near, far) : joins_last);
  }
  return levels;
}

// The ends of a cable within a group have most of the group as common neighbours.
JoiningLevels joining_levels_by_density(const SwitchGraph& graph) {
  const auto neighbours = neighbours_of_switches(graph);
  IdVector<LinkId, std::size_t> shared;
  std::vector<SwitchId> common;
  std::size_t most = 0;
  for (const Link& link : graph.links) {
    common.clear();
    std::ranges::set_intersection(neighbours[link.from], neighbours[link.to],
                                  std::back_inserter(common));
    shared.push_back(common.size());
    most = std::max(most, common.size());
  }
  JoiningLevels levels;
  for (const std::size_t count : shared) levels.push_back(2 * count > most ? 1 : joins_last);
  return levels;
}

}  // namespace

std::vector<IdVector<SwitchId, SwitchId>> switch_groups(const SwitchGraph& graph) {
  const Pods pods(graph);
  const JoiningLevels joins =
      pods.all().empty() ? joining_levels_by_density(graph) : joining_levels_of_tree(graph, pods);
  std::vector<unsigned> steps(joins.begin(), joins.end());
  steps.push_back(0);
  std::ranges::sort(steps);
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());

  std::vector<IdVector<SwitchId, SwitchId>> levels;
  Components<SwitchId> groups(graph.switches.size());
  for (const unsigned step : steps) {
    for (const LinkId id : joins.ids()) {
      if (joins[id] == step) groups.join(graph.links[id].from, graph.links[id].to);
    }
    auto& level = levels.emplace_back();
    for (const SwitchId sw : graph.switches.ids()) level.push_back(groups.leader(sw));
  }
  return levels;
}

std::vector<SwitchId> home_leaves(const SwitchGraph& graph,
                                  const std::vector<std::vector<Endpoint>>& servers) {
  IdVector<SwitchId, std::vector<SwitchId>> first_leaves(graph.switches.size());
  for (const std::vector<Endpoint>& server : servers) {
    for (const Endpoint& host : server) first_leaves[host.at].push_back(server.front().at);
  }
  IdVector<SwitchId, SwitchId> usual;
  for (const SwitchId sw : graph.switches.ids()) {
    usual.push_back(majority_of(first_leaves[sw]).value_or(sw));
  }
  std::vector<SwitchId> homes;
  for (const std::vector<Endpoint>& server : servers) {
    std::vector<SwitchId> votes(server.size());
    std::ranges::transform(server, votes.begin(),
                           [&](const Endpoint& host) { return usual[host.at]; });
    homes.push_back(majority_of(votes).value_or(votes.front()));
  }
  return homes;
}

}  // namespace osmlash
