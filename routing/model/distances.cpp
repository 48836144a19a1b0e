#include "routing/model/distances.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/parallel.h"

namespace osmlash {
namespace {

// Each once, however many cables lead there.
class Neighbours {
 public:
  explicit Neighbours(const SwitchGraph& graph) {
    IdVector<SwitchId, SwitchId> listed_for(graph.switches.size(), no_switch);
    for (const SwitchId sw : graph.switches.ids()) {
      for (const LinkId link : graph.links_from(sw)) {
        const SwitchId next = graph.links[link].to;
        if (std::exchange(listed_for[next], sw) != sw) all_.push_back(next);
      }
      starts_.push_back(all_.size());
    }
  }

  std::span<const SwitchId> of(SwitchId sw) const {
    return std::span(all_).first(starts_[raw(sw) + 1]).subspan(starts_[raw(sw)]);
  }

 private:
  std::vector<SwitchId> all_;
  std::vector<std::size_t> starts_{0};
};

// Searches breadth first from 64 switches at once, one to a bit, and fills those columns of `hops`.
void search_from(std::size_t first, const Neighbours& neighbours, std::size_t count,
                 std::span<std::uint16_t> hops) {
  IdVector<SwitchId, std::uint64_t> reached(count);
  IdVector<SwitchId, std::uint64_t> arriving(count);
  std::vector<std::pair<SwitchId, std::uint64_t>> wave;
  std::vector<SwitchId> touched(count + 1);
  for (std::size_t origin = first; origin < std::min(count, first + 64); ++origin) {
    wave.emplace_back(static_cast<SwitchId>(origin), std::uint64_t{1} << (origin - first));
  }
  std::size_t pairs_left = wave.size() * count;
  for (std::uint16_t depth = 0; !wave.empty(); ++depth) {
    for (const auto& [sw, origins] : wave) {
      reached[sw] |= origins;
      for (std::uint64_t rest = origins; rest != 0; rest &= rest - 1, --pairs_left) {
        hops[raw(sw) * count + first + static_cast<unsigned>(std::countr_zero(rest))] = depth;
      }
    }
    if (pairs_left == 0) return;
    std::size_t touched_count = 0;
    for (const auto& [sw, origins] : wave) {
      for (const SwitchId next : neighbours.of(sw)) {
        touched[touched_count] = next;
        touched_count += arriving[next] == 0 ? 1 : 0;
        arriving[next] |= origins;
      }
    }
    wave.clear();
    for (const SwitchId sw : std::span(touched).first(touched_count)) {
      const std::uint64_t first_time = std::exchange(arriving[sw], 0) & ~reached[sw];
      if (first_time != 0) wave.emplace_back(sw, first_time);
    }
  }
}

}  // namespace

Distances::Distances(const SwitchGraph& graph, unsigned threads)
    : count_(graph.switches.size()), hops_(count_ * count_, unreachable) {
  const Neighbours neighbours(graph);
  share_tasks((count_ + 63) / 64, threads, [&](std::size_t, std::size_t task) {
    search_from(64 * task, neighbours, count_, hops_);
  });
}

}  // namespace osmlash
