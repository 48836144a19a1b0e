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

// Searches breadth first from 64 switches at once, one to a bit.
class WideSearch {
 public:
  WideSearch(const Neighbours& neighbours, std::size_t count)
      : neighbours_(neighbours), reached_(count), arriving_(count), touched_(count + 1) {}

  // Fills the columns of `hops` from `first` on.
  void run(std::size_t first, std::span<std::uint16_t> hops) && {
    const std::size_t count = reached_.size();
    for (std::size_t origin = first; origin < std::min(count, first + 64); ++origin) {
      wave_.emplace_back(static_cast<SwitchId>(origin), std::uint64_t{1} << (origin - first));
    }
    const std::uint64_t all = ~std::uint64_t{0} >> (64 - wave_.size());
    for (std::uint16_t depth = 0; !wave_.empty(); ++depth) {
      for (const auto& [sw, origins] : wave_) {
        reached_[sw] |= origins;
        std::uint16_t* const row = &hops[raw(sw) * count + first];
        for (std::uint64_t rest = origins; rest != 0; rest &= rest - 1) {
          row[std::countr_zero(rest)] = depth;
        }
      }
      if (wave_.size() > count / 4) {
        pull(all);
      } else {
        push();
      }
    }
  }

 private:
  void push() {
    std::size_t touched_count = 0;
    for (const auto& [sw, origins] : wave_) {
      for (const SwitchId next : neighbours_.of(sw)) {
        touched_[touched_count] = next;
        touched_count += arriving_[next] == 0 ? 1 : 0;
        arriving_[next] |= origins;
      }
    }
    wave_.clear();
    for (const SwitchId sw : std::span(touched_).first(touched_count)) {
      const std::uint64_t first_time = std::exchange(arriving_[sw], 0) & ~reached_[sw];
      if (first_time != 0) wave_.emplace_back(sw, first_time);
    }
  }
  // Bottom-up, as Beamer et al. call it: it only reads, which is quicker for a wide wave.
  void pull(std::uint64_t all) {
    wave_.clear();
    for (const SwitchId sw : reached_.ids()) {
      if (reached_[sw] == all) continue;
      std::uint64_t nearby = 0;
      for (const SwitchId next : neighbours_.of(sw)) nearby |= reached_[next];
      if ((nearby & ~reached_[sw]) != 0) wave_.emplace_back(sw, nearby & ~reached_[sw]);
    }
  }

  const Neighbours& neighbours_;
  IdVector<SwitchId, std::uint64_t> reached_;
  IdVector<SwitchId, std::uint64_t> arriving_;
  std::vector<SwitchId> touched_;
  std::vector<std::pair<SwitchId, std::uint64_t>> wave_;
};

}  // namespace

Distances::Distances(const SwitchGraph& graph, unsigned threads)
    : count_(graph.switches.size()), hops_(count_ * count_, unreachable) {
  const Neighbours neighbours(graph);
  share_tasks((count_ + 63) / 64, threads, [&](std::size_t, std::size_t task) {
    WideSearch(neighbours, count_).run(64 * task, hops_);
  });
}

}  // namespace osmlash
