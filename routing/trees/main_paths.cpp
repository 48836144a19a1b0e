#include "routing/trees/main_paths.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "routing/model/tuning.h"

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

// For each switch, the planes above that most switches of its own plane have a cable to, and it has
// none that can take a main path.
IdVector<SwitchId, std::vector<SwitchId>> missing_planes(const FatTree& tree, float capacity) {
  IdVector<SwitchId, std::vector<SwitchId>> reached(tree.levels.size());
  IdVector<SwitchId, std::vector<SwitchId>> members(tree.levels.size());
  IdVector<SwitchId, std::size_t> reached_by(tree.levels.size());
  IdVector<SwitchId, SwitchId> plane_below(tree.levels.size());
  for (const SwitchId sw : tree.upward) {
    for (const FatTree::Step& step : tree.above(sw)) {
      if (tree.slowness[step.cable] <= capacity) reached[sw].push_back(tree.plane[step.to]);
    }
    std::ranges::sort(reached[sw]);
    reached[sw].erase(std::unique(reached[sw].begin(), reached[sw].end()), reached[sw].end());
    for (const SwitchId plane : reached[sw]) {
      ++reached_by[plane];
      plane_below[plane] = tree.plane[sw];
    }
    members[tree.plane[sw]].push_back(sw);
  }
  IdVector<SwitchId, std::vector<SwitchId>> missing(tree.levels.size());
  for (const SwitchId plane : tree.upward) {
    if (reached_by[plane] == 0) continue;
    const std::vector<SwitchId>& below = members[plane_below[plane]];
    if (static_cast<double>(reached_by[plane]) <=
        tuning::usual_share * static_cast<double>(below.size()))
      continue;
    for (const SwitchId sw : below) {
      if (!std::ranges::binary_search(reached[sw], plane)) missing[sw].push_back(plane);
    }
  }
  return missing;
}

// The main paths of one LID offset.
class Climber {
 public:
  Climber(const FatTree& tree, std::size_t offset, float capacity)
      : tree_(tree),
        missing_(missing_planes(tree, capacity)),
        plane_used_(first_turns(tree, offset)),
        switch_used_(tree.levels.size(), -1),
        taken_after_(tree.slowness.size()) {
    paths_.destinations.resize(tree.slowness.size());
    paths_.capacity = capacity;
  }

  // `siblings` counts the port's other LIDs that pass each switch. Returns false if it ends at a
  // switch whose cables are full.
  bool climb(SwitchId sw, const IdVector<SwitchId, std::uint8_t>& siblings) {
    const auto rank = static_cast<std::int32_t>(paths_.first.size());
    // Planes, not port numbers, make this immune to tangled cabling.
    const auto cost = [&](const FatTree::Step& step) {
      return std::tuple(siblings[step.to], time_with_one_more(step),
                        plane_used_[tree_.plane[step.to]], switch_used_[step.to]);
    };
    for (const FatTree::Step* last = nullptr; !tree_.above(sw).empty(); sw = last->to) {
      const FatTree::Step* step = &*std::ranges::min_element(tree_.above(sw), {}, cost);
      // A missing plane has its turn all the same, so the later ranks stay in step.
      for (const SwitchId plane : missing_[sw]) {
        if (plane_used_[plane] >= plane_used_[tree_.plane[step->to]]) continue;
        plane_used_[plane] = rank;
        return true;
      }
      if (!has_room(*step)) return false;
      if (last != nullptr) {
        // Destinations that share a cable stay together above it, so their flows collide only once.
        const FatTree::Step*& before = taken_after_[last->cable];
        if (before != nullptr && siblings[before->to] == 0 && has_room(*before) &&
            paths_.destinations[before->cable] <= paths_.destinations[step->cable] + 1)
          step = before;
        before = step;
      }
      paths_.steps.push_back(*(last = step));
      ++paths_.destinations[step->cable];
      plane_used_[tree_.plane[step->to]] = switch_used_[step->to] = rank;
    }
    return true;
  }

  void end_rank() { paths_.first.push_back(static_cast<std::uint32_t>(paths_.steps.size())); }
  MainPaths result() && { return std::move(paths_); }

 private:
  float time_with_one_more(const FatTree::Step& step) const {
    return static_cast<float>(paths_.destinations[step.cable] + 1) * tree_.slowness[step.cable];
  }
  bool has_room(const FatTree::Step& step) const {
    return time_with_one_more(step) <= paths_.capacity;
  }

  const FatTree& tree_;
  MainPaths paths_;
  IdVector<SwitchId, std::vector<SwitchId>> missing_;
  IdVector<SwitchId, std::int32_t> plane_used_;  // by which rank last
  IdVector<SwitchId, std::int32_t> switch_used_;
  IdVector<CableId, const FatTree::Step*> taken_after_;
};

// For the offset after the earlier ones. Empty if too many destinations find all cables full.
std::optional<MainPaths> climb_all(const FatTree& tree, std::span<const Endpoint> ranks,
                                   std::span<const MainPaths> earlier, float capacity) {
  Climber climber(tree, earlier.size(), capacity);
  IdVector<SwitchId, std::uint8_t> siblings(tree.levels.size());
  double surplus = 0;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    const auto for_each_sibling = [&](auto visit) {
      for (const MainPaths& paths : earlier) {
        for (const FatTree::Step& step : paths.of(rank)) visit(siblings[step.to]);
      }
    };
    for_each_sibling([](std::uint8_t& count) { ++count; });
    if (earlier.size() < ranks[rank].lid_count && !climber.climb(ranks[rank].at, siblings) &&
        !is_blank(ranks[rank]) &&
        ++surplus > tuning::max_surplus * static_cast<double>(ranks.size()))
      return std::nullopt;
    climber.end_rank();
    for_each_sibling([](std::uint8_t& count) { count = 0; });
  }
  MainPaths paths = std::move(climber).result();
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    if (!is_blank(ranks[rank])) continue;
    for (const FatTree::Step& step : paths.of(rank)) --paths.destinations[step.cable];
  }
  return paths;
}

}  // namespace

std::vector<MainPaths> choose_main_paths(const FatTree& tree, std::span<const Endpoint> ranks) {
  const std::size_t offsets = std::ranges::max(ranks, {}, &Endpoint::lid_count).lid_count;
  std::vector<MainPaths> all;
  for (float capacity = 1; all.size() < offsets;) {
    if (std::optional<MainPaths> paths = climb_all(tree, ranks, all, capacity)) {
      all.push_back(std::move(*paths));
    } else {
      ++capacity;
    }
  }
  return all;
}

}  // namespace osmlash
