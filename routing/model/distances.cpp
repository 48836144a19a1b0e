#include "routing/model/distances.h"

#include <algorithm>
#include <bit>

#include "base/parallel.h"

namespace osmlash {

// Searches breadth first from 64 switches at once, one to a bit.
Distances::Distances(const SwitchGraph& graph, unsigned threads)
    : count_(graph.switches.size()), hops_(count_ * count_, unreachable) {
  share_tasks((count_ + 63) / 64, threads, [&](std::size_t, std::size_t task) {
    const std::size_t first = 64 * task;
    IdVector<SwitchId, std::uint64_t> reached(count_);
    IdVector<SwitchId, std::uint64_t> arriving(count_);
    std::vector<std::pair<SwitchId, std::uint64_t>> wave;
    std::vector<SwitchId> touched;
    for (std::size_t origin = first; origin < std::min(count_, first + 64); ++origin) {
      wave.emplace_back(static_cast<SwitchId>(origin), std::uint64_t{1} << (origin - first));
    }
    for (std::uint16_t hops = 0; !wave.empty(); ++hops) {
      for (const auto& [sw, origins] : wave) {
        reached[sw] |= origins;
        for (std::uint64_t rest = origins; rest != 0; rest &= rest - 1) {
          hops_[raw(sw) * count_ + first + static_cast<unsigned>(std::countr_zero(rest))] = hops;
        }
        for (const LinkId link : graph.links_from(sw)) {
          const SwitchId next = graph.links[link].to;
          if (arriving[next] == 0) touched.push_back(next);
          arriving[next] |= origins;
        }
      }
      wave.clear();
      for (const SwitchId sw : touched) {
        if (const std::uint64_t first_time = arriving[sw] & ~reached[sw]; first_time != 0) {
          wave.emplace_back(sw, first_time);
        }
        arriving[sw] = 0;
      }
      touched.clear();
    }
  });
}

}  // namespace osmlash
