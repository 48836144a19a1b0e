// Gives each destination one way down from the top, which its senders join. Destinations that are
// close in rank get ways that share no cable, so the steps of an all-to-all do not collide.
#pragma once

#include "routing/trees/fat_tree.h"

namespace osmlash {

struct MainPaths {
  // Per rank: the steps up from its switch. They end early where a cable is missing or all are
  // full. The senders beyond then spread, and do not double one cable's load.
  std::span<const FatTree::Step> of(std::size_t rank) const {
    return {steps.data() + first[rank], steps.data() + first[rank + 1]};
  }

  std::vector<FatTree::Step> steps;
  std::vector<std::uint32_t> first{0};
  IdVector<CableId, std::int32_t> destinations;  // whose main path has the cable
  float capacity = 1;                            // the most of them on one of the fastest cables
};

// A rank without a LID only keeps the place of a host that is off.
inline bool is_blank(const Endpoint& rank) { return rank.base_lid == Lid{0}; }

// For each LID offset. Each is a good routing by itself, and a port's LIDs part where they can.
std::vector<MainPaths> choose_main_paths(const FatTree& tree, std::span<const Endpoint> ranks);

}  // namespace osmlash
