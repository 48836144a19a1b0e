// The length of a shortest path between every two switches.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fabric/switch_graph.h"

namespace osmlash {

class Distances {
 public:
  explicit Distances(const SwitchGraph& graph, unsigned threads = 1);

  // Per switch; `unreachable` for those on another island.
  std::span<const std::uint16_t> from(SwitchId sw) const {
    return {hops_.data() + raw(sw) * count_, count_};
  }
  std::uint16_t between(SwitchId a, SwitchId b) const { return from(a)[raw(b)]; }

 private:
  std::size_t count_;
  std::vector<std::uint16_t> hops_;
};

}  // namespace osmlash
