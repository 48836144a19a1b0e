// Compiled once for each instruction set. The processor's best is chosen at the first call.
#include "routing/trees/up_down_hops.h"

#include "base/parallel.h"
#include "routing/trees/fat_tree.h"

// Each target adds code to the daemon, and these would add little speed.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3 | HWY_AVX3_DL)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "up_down_hops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace osmlash::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Lowers each count to one more than the neighbour's. The sum saturates at UpDownHops::none.
void relax(std::uint8_t* hops, const std::uint8_t* neighbours, std::size_t count) {
  const hn::CappedTag<std::uint8_t, 64> d;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto through = hn::SaturatedAdd(hn::LoadU(d, neighbours + i), hn::Set(d, 1));
    hn::StoreU(hn::Min(hn::LoadU(d, hops + i), through), d, hops + i);
  }
}

}  // namespace osmlash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace osmlash {

HWY_EXPORT(relax);

// Destinations do not depend on each other, so each thread takes a strip of them.
UpDownHops::UpDownHops(const FatTree& tree, unsigned threads) {
  constexpr std::size_t strip = 512;
  const std::size_t count = tree.levels.size();
  stride_ = (count + 63) / 64 * 64;
  hops_.assign(count * stride_, none);
  for (std::size_t sw = 0; sw < count; ++sw) hops_[sw * stride_ + sw] = 0;
  share_tasks((count + strip - 1) / strip, threads, [&](std::size_t, std::size_t task) {
    const auto row = [&](SwitchId sw) { return &hops_[raw(sw) * stride_ + task * strip]; };
    const std::size_t width = std::min(strip, stride_ - task * strip);
    const auto extend = [&](SwitchId sw, std::span<const FatTree::Step> steps) {
      for (const auto& step : steps) HWY_DYNAMIC_DISPATCH(relax)(row(sw), row(step.to), width);
    };
    for (const SwitchId sw : tree.upward) extend(sw, tree.below(sw));
    for (auto sw = tree.upward.rbegin(); sw != tree.upward.rend(); ++sw) {
      extend(*sw, tree.above(*sw));
    }
  });
}

}  // namespace osmlash
#endif
