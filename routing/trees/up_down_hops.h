// For every two switches of a fat tree, the length of the shortest route that climbs and then
// descends. It is the same in both directions.
#pragma once

#include <span>
#include <vector>

#include "fabric/ids.h"

namespace osmlash {

struct FatTree;

class UpDownHops {
 public:
  static constexpr std::uint8_t none = UINT8_MAX;

  UpDownHops() = default;
  UpDownHops(const FatTree& tree, unsigned threads);

  // Per switch.
  const std::uint8_t* from(SwitchId sw) const { return &hops_[raw(sw) * stride_]; }

 private:
  std::size_t stride_ = 0;
  std::vector<std::uint8_t> hops_;
};

}  // namespace osmlash
