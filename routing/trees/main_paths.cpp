#include "routing/trees/main_paths.h"

#include <algorithm>
#include <tuple>

namespace osmlash {
namespace {

// When each switch was last used, before any was: each LID offset starts one plane further.
IdVector<SwitchId, std::int32_t> first_turns(const FatTree& tree, std::size_t offset) {
  IdVector<SwitchId, std::int32_t> last_use(tree.levels.size(), INT32_MIN);
  for (auto level = tree.upward.begin(); level != tree.upward.end();) {
    std::vector<SwitchId> planes;
    for (const int height = tree.levels[*level];
         level != tree.upward.end() && tree.levels[*level] == height; ++level) {
      if (tree.plane[*level] == *level) planes.push_back(*level);
    }
    for (std::size_t i = 0; i < planes.size(); ++i) {
      last_use[planes[(i + offset) % planes.size()]] += static_cast<std::int32_t>(i);
    }
  }
  return last_use;
}

// The main paths of one LID offset.
class Climber {
 public:
  Climber(const FatTree& tree, std::size_t offset)
      : tree_(tree),
        plane_used_(first_turns(tree, offset)),
        switch_used_(tree.levels.size(), -1),
        taken_after_(tree.slowness.size()) {
    paths_.destinations.resize(tree.slowness.size());
  }

  // `siblings` counts the port's other LIDs that pass each switch.
  void climb(SwitchId sw, const IdVector<SwitchId, std::uint8_t>& siblings) {
    const auto rank = static_cast<std::int32_t>(paths_.first.size());
    // Planes, not port numbers, make this immune to tangled cabling.
    const auto cost = [&](const FatTree::Step& step) {
      return std::tuple(siblings[step.to], load(step) * tree_.slowness[step.cable],
                        plane_used_[tree_.plane[step.to]], switch_used_[step.to]);
    };
    for (const FatTree::Step* last = nullptr; !tree_.above(sw).empty(); sw = last->to) {
      const FatTree::Step* step = &*std::ranges::min_element(tree_.above(sw), {}, cost);
      if (last != nullptr) {
        // Destinations that share a cable stay together above it, so their flows collide only once.
        const FatTree::Step*& before = taken_after_[last->cable];
        if (before != nullptr && siblings[before->to] == 0 && load(*before) <= load(*step) + 1)
          step = before;
        before = step;
      }
      paths_.steps.push_back(*(last = step));
      ++paths_.destinations[step->cable];
      plane_used_[tree_.plane[step->to]] = switch_used_[step->to] = rank;
    }
  }

  void end_rank() { paths_.first.push_back(static_cast<std::uint32_t>(paths_.steps.size())); }
  MainPaths result() && { return std::move(paths_); }

 private:
  float load(const FatTree::Step& step) const {
    return static_cast<float>(paths_.destinations[step.cable] + 1);
  }

  const FatTree& tree_;
  MainPaths paths_;
  IdVector<SwitchId, std::int32_t> plane_used_;  // by which rank last
  IdVector<SwitchId, std::int32_t> switch_used_;
  IdVector<CableId, const FatTree::Step*> taken_after_;
};

}  // namespace

std::vector<MainPaths> choose_main_paths(const FatTree& tree, std::span<const Endpoint> ranks) {
  std::vector<MainPaths> all;
  IdVector<SwitchId, std::uint8_t> siblings(tree.levels.size());
  for (const std::size_t offsets = std::ranges::max(ranks, {}, &Endpoint::lid_count).lid_count;
       all.size() < offsets;) {
    Climber climber(tree, all.size());
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
      const auto for_each_sibling = [&](auto visit) {
        for (const MainPaths& earlier : all) {
          for (const FatTree::Step& step : earlier.of(rank)) visit(siblings[step.to]);
        }
      };
      for_each_sibling([](std::uint8_t& count) { ++count; });
      if (all.size() < ranks[rank].lid_count) climber.climb(ranks[rank].at, siblings);
      climber.end_rank();
      for_each_sibling([](std::uint8_t& count) { count = 0; });
    }
    all.push_back(std::move(climber).result());
  }
  return all;
}

}  // namespace osmlash
