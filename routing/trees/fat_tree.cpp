#include "routing/trees/fat_tree.h"

#include <algorithm>

#include "fabric/components.h"
#include "routing/model/network.h"

namespace osmlash {
namespace {

void list_cables(FatTree& tree) {
  const SwitchGraph& graph = *tree.graph;
  const auto slowness = slowness_of_links(graph);
  IdVector<LinkId, CableId> cable_of(graph.links.size());
  const auto list = [&](int rise, std::vector<FatTree::Step>& steps, auto& first) {
    first.push_back(0);
    for (const SwitchId sw : graph.switches.ids()) {
      for (const LinkId id : graph.links_from(sw)) {
        const Link& link = graph.links[id];
        if (tree.levels[link.to] != tree.levels[sw] + rise) continue;
        if (rise < 0) {
          cable_of[id] = cable_of[link.reverse] = static_cast<CableId>(steps.size());
          tree.slowness.push_back(slowness[id]);
        }
        steps.push_back({link.to, cable_of[id], link.from_port, link.to_port});
      }
      first.push_back(static_cast<std::uint32_t>(steps.size()));
    }
  };
  list(-1, tree.down_steps, tree.first_down);
  list(1, tree.up_steps, tree.first_up);
}

void find_planes(FatTree& tree) {
  Components<SwitchId> joined(tree.levels.size());
  tree.plane.resize(tree.levels.size());
  for (std::span<const SwitchId> rest = tree.upward; !rest.empty();) {
    const auto level =
        std::span(std::ranges::lower_bound(rest, tree.levels[rest.back()], {},
                                           [&](SwitchId sw) { return tree.levels[sw]; }),
                  rest.end());
    for (const SwitchId sw : level) {
      for (const FatTree::Step& step : tree.above(sw)) joined.join(sw, step.to);
    }
    IdVector<SwitchId, SwitchId> first(tree.levels.size(), no_switch);
    for (const SwitchId sw : level) {
      SwitchId& name = first[joined.leader(sw)];
      tree.plane[sw] = name = std::min(name, sw);
    }
    rest = rest.first(rest.size() - level.size());
  }
}

bool looks_like_a_tree(const FatTree& tree) {
  const SwitchGraph& graph = *tree.graph;
  double raised_hosts = 0;
  for (const SwitchId sw : tree.upward) {
    if (tree.levels[sw] > 0) raised_hosts += graph.switches[sw].host_count;
  }
  const auto links = static_cast<double>(graph.links.size());
  const int height = tree.levels[tree.upward.back()] - tree.levels[tree.upward.front()];
  return tree.levels[tree.upward.back()] > 0 && height <= tuning::max_tree_height &&
         raised_hosts <= tuning::max_raised_hosts * static_cast<double>(graph.host_count) &&
         links - 2.0 * static_cast<double>(tree.slowness.size()) <= tuning::max_flat_links * links;
}

// Whether nearly all pairs of hosts have a shortest path that climbs and then descends.
bool routes_are_shortest(const FatTree& tree, const Distances& distances) {
  const SwitchGraph& graph = *tree.graph;
  std::vector<std::uint32_t> hosts;
  for (const Switch& sw : graph.switches) hosts.push_back(sw.host_count);
  double longer = 0;
  for (const SwitchId to : graph.switches.ids()) {
    if (hosts[raw(to)] == 0) continue;
    const auto hops = tree.hops.from(to);
    const auto shortest = distances.from(to);
    std::uint32_t senders = 0;
    for (std::size_t from = 0; from < hosts.size(); ++from) {
      senders += hops[from] != shortest[from] ? hosts[from] : 0;
    }
    longer += 1.0 * senders * hosts[raw(to)];
  }
  return longer <= tuning::max_detoured_pairs * static_cast<double>(graph.host_count) *
                       static_cast<double>(graph.host_count);
}

}  // namespace

std::optional<FatTree> FatTree::recognise(const SwitchGraph& graph, const Distances& distances,
                                          std::span<const SwitchId> roots, unsigned threads) {
  if (graph.host_count == 0 || std::ranges::count(distances.from(SwitchId{0}), unreachable) > 0) {
    return std::nullopt;
  }
  FatTree tree;
  tree.graph = &graph;
  tree.levels = roots.empty() ? levels_above_leaves(graph) : levels_below_roots(graph, roots);
  for (const SwitchId sw : graph.switches.ids()) tree.upward.push_back(sw);
  std::ranges::stable_sort(tree.upward, {}, [&](SwitchId sw) { return tree.levels[sw]; });
  list_cables(tree);
  if (!looks_like_a_tree(tree)) return std::nullopt;
  tree.hops = UpDownHops(tree, threads);
  if (!routes_are_shortest(tree, distances)) return std::nullopt;
  find_planes(tree);
  return tree;
}

}  // namespace osmlash
