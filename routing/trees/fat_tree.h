// A fabric seen as a fat tree, in which routes climb and then descend.
#pragma once

#include <optional>

#include "routing/model/distances.h"
#include "routing/trees/levels.h"
#include "routing/trees/up_down_hops.h"

namespace osmlash {

// A cable between two levels. Those below one switch have consecutive ids.
enum class CableId : std::uint32_t {};

struct FatTree {
  // A cable, seen from one end.
  struct Step {
    SwitchId to;
    CableId cable;
    PortNumber port;
    PortNumber far_port;
  };

  // Empty if the graph is no tree. Without roots, the levels follow from where the hosts are.
  static std::optional<FatTree> recognise(const SwitchGraph& graph, const Distances& distances,
                                          std::span<const SwitchId> roots, unsigned threads);

  std::span<const Step> above(SwitchId sw) const { return steps_of(up_steps, first_up, sw); }
  std::span<const Step> below(SwitchId sw) const { return steps_of(down_steps, first_down, sw); }
  // Toward a destination: down from its ancestors, and up from all other switches.
  std::span<const Step> onward(SwitchId sw, SwitchId destination) const {
    return is_above(sw, destination) ? below(sw) : above(sw);
  }
  bool is_above(SwitchId sw, SwitchId other) const {
    return hops.from(other)[raw(sw)] == levels[sw] - levels[other];
  }

  const SwitchGraph* graph = nullptr;
  Levels levels;
  std::vector<SwitchId> upward;  // all switches, by level
  // Switches of one level that are joined through the levels above them are a plane. Each is
  // named by its first switch.
  IdVector<SwitchId, SwitchId> plane;
  IdVector<CableId, float> slowness;  // 1 for the fastest
  std::vector<Step> up_steps;
  std::vector<Step> down_steps;
  std::vector<std::uint32_t> first_up;
  std::vector<std::uint32_t> first_down;
  UpDownHops hops;

 private:
  static std::span<const Step> steps_of(const std::vector<Step>& steps,
                                        const std::vector<std::uint32_t>& first, SwitchId sw) {
    return {steps.data() + first[raw(sw)], steps.data() + first[raw(sw) + 1]};
  }
};

}  // namespace osmlash
