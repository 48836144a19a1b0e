#include "fabric/pods.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace osmlash {
namespace {

using Neighbours = IdVector<SwitchId, std::vector<SwitchId>>;

template <class Test>
bool most_of(const std::vector<SwitchId>& switches, Test test) {
  return 2 * static_cast<std::size_t>(std::ranges::count_if(switches, test)) > switches.size();
}

// The switches that are next to any of these, each with the number that it is next to.
class NeighbourTally {
 public:
  explicit NeighbourTally(const Neighbours& neighbours)
      : neighbours_(neighbours), counts_(neighbours.size()) {}

  template <class Keep>
  std::vector<SwitchId> around(const std::vector<SwitchId>& switches, Keep keep) {
    std::vector<SwitchId> found;
    for (const SwitchId sw : switches) {
      for (const SwitchId next : neighbours_[sw]) {
        if (counts_[next]++ == 0) found.push_back(next);
      }
    }
    std::erase_if(found, [&](SwitchId sw) { return !keep(sw, std::exchange(counts_[sw], 0)); });
    std::ranges::sort(found);
    return found;
  }

 private:
  const Neighbours& neighbours_;
  IdVector<SwitchId, std::size_t> counts_;
};

// Switches with far more hosts than most of their neighbours. The best connected come first, since
// a leaf that has lost cables shows only a part of its pod.
std::vector<SwitchId> likely_leaves(const SwitchGraph& graph, const Neighbours& neighbours) {
  std::vector<SwitchId> leaves;
  for (const SwitchId sw : graph.switches.ids()) {
    const auto has_few_hosts = [&](SwitchId next) {
      return 2 * graph.switches[next].host_count < graph.switches[sw].host_count;
    };
    if (most_of(neighbours[sw], has_few_hosts)) leaves.push_back(sw);
  }
  std::ranges::stable_sort(leaves, std::greater{},
                           [&](SwitchId sw) { return neighbours[sw].size(); });
  return leaves;
}

std::size_t hosts_on(const SwitchGraph& graph, const std::vector<SwitchId>& switches) {
  return std::accumulate(
      switches.begin(), switches.end(), std::size_t{0},
      [&](std::size_t sum, SwitchId sw) { return sum + graph.switches[sw].host_count; });
}

}  // namespace

Neighbours neighbours_of_switches(const SwitchGraph& graph) {
  Neighbours neighbours(graph.switches.size());
  for (const Link& link : graph.links) neighbours[link.from].push_back(link.to);
  for (std::vector<SwitchId>& list : neighbours) {
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }
  return neighbours;
}

Pods::Pods(const SwitchGraph& graph)
    : pod_of_(graph.switches.size(), no_pod), is_spine_(graph.switches.size()) {
  const Neighbours neighbours = neighbours_of_switches(graph);
  NeighbourTally tally(neighbours);
  const auto is_free = [&](SwitchId sw) { return pod_of_[sw] == no_pod && !is_spine(sw); };
  std::size_t hosts_in_pods = 0;
  for (const SwitchId first : likely_leaves(graph, neighbours)) {
    if (!is_free(first)) continue;
    Pod pod;
    pod.leaves = tally.around(neighbours[first], [&](SwitchId sw, std::size_t shared) {
      return is_free(sw) && 2 * shared > neighbours[sw].size();
    });
    pod.spines = tally.around(pod.leaves, [&](SwitchId sw, std::size_t served) {
      return served > 1 && 2 * served >= pod.leaves.size() && pod_of_[sw] == no_pod &&
             !std::ranges::binary_search(pod.leaves, sw);
    });
    const std::size_t hosts = hosts_on(graph, pod.leaves);
    if (pod.spines.empty() || 2 * hosts_on(graph, pod.spines) >= hosts) continue;
    hosts_in_pods += hosts;
    add(std::move(pod));
  }
  if (2 * hosts_in_pods <= graph.host_count) {
    pods_.clear();
    std::ranges::fill(pod_of_, no_pod);
    is_spine_.assign(is_spine_.size(), false);
  }
  for (const SwitchId sw : graph.switches.ids()) {
    is_leaf_.push_back(!is_spine(sw) &&
                       (pod_of_[sw] != no_pod || graph.switches[sw].host_count > 0));
  }
  // A spine that has lost most cables to its own leaves must not pass for a switch of another
  // place.
  const auto is_below_cores = [&](SwitchId sw) {
    return is_spine(sw) &&
           std::ranges::none_of(neighbours[sw], [&](SwitchId next) { return is_spine(next); });
  };
  for (const SwitchId sw : graph.switches.ids()) {
    const bool joins_pods =
        is_spine(sw)
            ? !std::ranges::all_of(neighbours[sw], [&](SwitchId next) { return is_leaf(next); })
            : !is_leaf(sw) && most_of(neighbours[sw], is_below_cores);
    joins_pods_.push_back(joins_pods);
  }
  find_levels(graph);
}

void Pods::add(Pod pod) {
  for (const SwitchId leaf : pod.leaves) pod_of_[leaf] = pods_.size();
  for (const SwitchId spine : pod.spines) is_spine_[raw(spine)] = true;
  pods_.push_back(std::move(pod));
}

bool Pods::strays_from(SwitchId leaf, SwitchId far) const {
  const Pod* pod = of_leaf(leaf);
  return pod != nullptr && !std::ranges::binary_search(pod->spines, far) &&
         (of_leaf(far) != nullptr || joins_pods_[raw(far)]);
}

bool Pods::is_stray(const Link& link) const {
  return strays_from(link.from, link.to) || strays_from(link.to, link.from);
}

void Pods::find_levels(const SwitchGraph& graph) {
  levels_.assign(graph.switches.size(), unreachable);
  std::vector<SwitchId> queue;
  for (const SwitchId sw : graph.switches.ids()) {
    if (!is_leaf(sw)) continue;
    levels_[sw] = 0;
    queue.push_back(sw);
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const LinkId id : graph.links_from(queue[next])) {
      const Link& link = graph.links[id];
      if (levels_[link.to] != unreachable || is_stray(link)) continue;
      levels_[link.to] = static_cast<std::uint16_t>(levels_[link.from] + 1);
      queue.push_back(link.to);
    }
  }
}

}  // namespace osmlash
