#include "routing/paths/shortest_path_dag.h"

#include <numeric>
#include <utility>

namespace osmlash {

ShortestPathDag::ShortestPathDag(const SwitchGraph& graph, const Distances& distances)
    : graph_(&graph),
      distances_(&distances),
      switches_(graph.switches.size()),
      steps_(graph.links.size() + 1),
      step_range_(graph.switches.size()) {}

void ShortestPathDag::set_root(SwitchId root) {
  if (std::exchange(root_, root) == root) return;
  const auto distance = distances_->from(root);
  level_start_.clear();
  for (const std::uint16_t hops : distance) {
    if (hops == unreachable) continue;
    if (hops + 3U > level_start_.size()) level_start_.resize(hops + 3U);
    ++level_start_[hops + 2U];
  }
  std::partial_sum(level_start_.begin(), level_start_.end(), level_start_.begin());
  const std::size_t farthest = level_start_.size() - 3;

  std::uint32_t count = 0;
  for (const SwitchId sw : graph_->switches.ids()) {
    const std::uint16_t hops = distance[raw(sw)];
    if (hops == unreachable) continue;
    switches_[level_start_[hops + 1U]++] = sw;
    if (hops == farthest) continue;
    const std::uint32_t first = count;
    for (const LinkId link : graph_->links_from(sw)) {
      const SwitchId to = graph_->links[link].to;
      steps_[count] = {link, to};
      count += distance[raw(to)] > hops ? 1U : 0U;
    }
    step_range_[sw] = {first, count};
  }
  level_start_.pop_back();
}

}  // namespace osmlash
