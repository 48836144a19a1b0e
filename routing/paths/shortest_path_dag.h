// The shortest-path DAG of one root: the switches by distance, and the links that lead outward. All
// LIDs of a switch share it, so their trees need not look at the other links.
#pragma once

#include <span>
#include <vector>

#include "routing/model/distances.h"

namespace osmlash {

class ShortestPathDag {
 public:
  struct Step {
    LinkId link;
    SwitchId to;
  };

  ShortestPathDag(const SwitchGraph& graph, const Distances& distances);

  // Does nothing if that is the root already.
  void set_root(SwitchId root);

  // Empty past the farthest switch.
  std::span<const SwitchId> at_distance(std::size_t distance) const {
    if (distance + 1 >= level_start_.size()) return {};
    return {switches_.data() + level_start_[distance],
            switches_.data() + level_start_[distance + 1]};
  }
  // Not for the farthest switches.
  std::span<const Step> steps_from(SwitchId sw) const {
    return {steps_.data() + step_range_[sw].first, steps_.data() + step_range_[sw].second};
  }

 private:
  const SwitchGraph* graph_;
  const Distances* distances_;
  SwitchId root_ = no_switch;
  std::vector<SwitchId> switches_;
  std::vector<std::uint32_t> level_start_;
  std::vector<Step> steps_;
  IdVector<SwitchId, std::pair<std::uint32_t, std::uint32_t>> step_range_;
};

}  // namespace osmlash
