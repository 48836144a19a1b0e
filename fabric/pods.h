// The leaves and spines of a tree, found from the cabling alone and in spite of a few wrong cables.
#pragma once

#include <vector>

#include "fabric/switch_graph.h"

namespace osmlash {

// Leaves that are cabled to the same spines.
struct Pod {
  std::vector<SwitchId> leaves;  // two or more; some may have no hosts
  std::vector<SwitchId> spines;  // each has cables to at least half of the leaves
};

class Pods {
 public:
  // There are none unless most hosts are in one, as in a fat tree or a dragonfly+.
  explicit Pods(const SwitchGraph& graph);

  const std::vector<Pod>& all() const { return pods_; }
  // nullptr unless the switch is a leaf of a pod.
  const Pod* of_leaf(SwitchId sw) const {
    return pod_of_[sw] == no_pod ? nullptr : &pods_[pod_of_[sw]];
  }
  bool is_spine(SwitchId sw) const { return is_spine_[raw(sw)]; }
  // Also a switch with hosts that is in no pod, but not a spine with a management host.
  bool is_leaf(SwitchId sw) const { return is_leaf_[raw(sw)]; }
  // From a pod's leaf to a leaf, or to a switch that serves other pods.
  bool is_stray(const Link& link) const;

  // Links from the nearest leaf, without the stray ones; `unreachable` if there is no way.
  std::uint16_t level(SwitchId sw) const { return levels_[sw]; }

 private:
  static constexpr std::size_t no_pod = SIZE_MAX;

  void add(Pod pod);
  bool strays_from(SwitchId leaf, SwitchId far) const;
  void find_levels(const SwitchGraph& graph);

  std::vector<Pod> pods_;
  IdVector<SwitchId, std::size_t> pod_of_;
  std::vector<bool> is_spine_;
  std::vector<bool> is_leaf_;
  std::vector<bool> joins_pods_;  // a core, or a spine with a cable that leads out of its pod
  IdVector<SwitchId, std::uint16_t> levels_;
};

// Each switch's neighbours, once each and in ascending order.
IdVector<SwitchId, std::vector<SwitchId>> neighbours_of_switches(const SwitchGraph& graph);

}  // namespace osmlash
