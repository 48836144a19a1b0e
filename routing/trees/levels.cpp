#include "routing/trees/levels.h"

#include <algorithm>
#include <boost/dynamic_bitset.hpp>
#include <climits>

#include "routing/model/tuning.h"

namespace osmlash {
namespace {

// Fullest first.
std::vector<SwitchId> find_leaves(const SwitchGraph& graph) {
  std::vector<SwitchId> by_hosts;
  for (const SwitchId sw : graph.switches.ids()) by_hosts.push_back(sw);
  std::ranges::stable_sort(by_hosts, std::greater{},
                           [&](SwitchId sw) { return graph.switches[sw].host_count; });
  std::uint32_t usual = 0;  // on the switch of the median host
  for (std::size_t passed = 0, i = 0; 2 * passed < graph.host_count; ++i) {
    passed += usual = graph.switches[by_hosts[i]].host_count;
  }
  std::vector<SwitchId> leaves;
  IdVector<SwitchId, std::uint32_t> links_to_leaves(by_hosts.size());
  for (const SwitchId sw : by_hosts) {
    if (graph.switches[sw].host_count <= tuning::min_leaf_fill * usual) break;
    if (2 * links_to_leaves[sw] > graph.switches[sw].link_count) continue;
    leaves.push_back(sw);
    for (const LinkId link : graph.links_from(sw)) ++links_to_leaves[graph.links[link].to];
  }
  return leaves;
}

// Extends `order` by the other switches, nearest first.
Levels hops_from(const SwitchGraph& graph, std::vector<SwitchId>& order) {
  Levels hops(graph.switches.size(), -1);
  for (const SwitchId sw : order) hops[sw] = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const LinkId link : graph.links_from(order[i])) {
      const SwitchId next = graph.links[link].to;
      if (hops[next] >= 0) continue;
      hops[next] = hops[order[i]] + 1;
      order.push_back(next);
    }
  }
  return hops;
}

// A leaf whose hosts are off looks like a switch above its spines, and an empty pod like one above
// the top. Unlike a real one, it joins no leaves that were apart.
std::vector<SwitchId> find_false_tops(const SwitchGraph& graph, const Levels& levels,
                                      std::span<const SwitchId> upward, std::size_t leaf_count) {
  IdVector<SwitchId, boost::dynamic_bitset<>> below(levels.size(),
                                                    boost::dynamic_bitset<>(leaf_count));
  const auto neighbours = [&](SwitchId sw, int rise) {
    std::vector<SwitchId> found;
    for (const LinkId link : graph.links_from(sw)) {
      const SwitchId next = graph.links[link].to;
      if (levels[next] == levels[sw] + rise) found.push_back(next);
    }
    return found;
  };
  for (std::size_t i = 0; i < upward.size(); ++i) {
    if (i < leaf_count) below[upward[i]].set(i);
    for (const SwitchId child : neighbours(upward[i], -1)) below[upward[i]] |= below[child];
  }
  std::vector<SwitchId> found;
  IdVector<SwitchId, std::uint8_t> is_false(levels.size());
  for (std::size_t i = upward.size(); i-- > leaf_count;) {
    const SwitchId sw = upward[i];
    if (!std::ranges::all_of(neighbours(sw, 1), [&](SwitchId up) { return is_false[up]; }))
      continue;
    const std::vector<SwitchId> children = neighbours(sw, -1);
    const auto& widest =
        below[std::ranges::max(children, {}, [&](SwitchId child) { return below[child].count(); })];
    const auto overlaps = [&](SwitchId child) {
      return 2 * (below[child] & widest).count() > below[child].count();
    };
    if (!std::ranges::all_of(children, overlaps)) continue;
    is_false[sw] = 1;
    found.push_back(sw);
  }
  return found;
}

}  // namespace

Levels levels_above_leaves(const SwitchGraph& graph) {
  std::vector<SwitchId> upward = find_leaves(graph);
  const std::size_t leaf_count = upward.size();
  const Levels hops = hops_from(graph, upward);
  Levels levels = hops;
  std::vector<SwitchId> false_tops = find_false_tops(graph, hops, upward, leaf_count);
  std::ranges::reverse(false_tops);
  for (const SwitchId sw : false_tops) {
    for (const LinkId link : graph.links_from(sw)) {
      const SwitchId next = graph.links[link].to;
      if (hops[next] < hops[sw]) levels[sw] = std::min(levels[sw], levels[next] - 1);
    }
  }
  return levels;
}

Levels levels_below_roots(const SwitchGraph& graph, std::span<const SwitchId> roots) {
  std::vector<SwitchId> downward(roots.begin(), roots.end());
  Levels levels = hops_from(graph, downward);
  const int height = levels[find_leaves(graph).front()];
  for (int& level : levels) level = height - level;
  return levels;
}

}  // namespace osmlash
