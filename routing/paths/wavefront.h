// Grows a tree outward from its root, one hop at a time. Each switch in the next wave gets as its
// candidate the cheapest link from the present one; of equal costs, the lowest link wins. This is
// the inner loop of all routing.
#pragma once

#include <bit>
#include <cstdint>

#include "routing/model/tuning.h"
#include "routing/paths/link_loads.h"
#include "routing/paths/shortest_path_dag.h"

namespace osmlash {

class Wavefront {
 public:
  // A link and the cost of the whole route through it. They compare by cost, then by link.
  enum class Candidate : std::uint64_t {};
  static Candidate candidate(float cost, LinkId link) {
    return Candidate{std::uint64_t{std::bit_cast<std::uint32_t>(cost)} << 32 | raw(link)};
  }
  static LinkId link_of(Candidate candidate) { return static_cast<LinkId>(raw(candidate)); }
  static float cost_of(Candidate candidate) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(raw(candidate) >> 32));
  }

  // See tuning.h for the focus.
  Wavefront(const Network& network, const LinkLoads& loads, float focus);

  void start(SwitchId root);
  // Proposes the links of the switches that joined since the last call. Returns the switches
  // reached; each must then join or decline.
  std::span<const SwitchId> advance();
  Candidate best_candidate(SwitchId sw) const { return best_[sw]; }
  void join(SwitchId sw, SwitchId parent, Candidate taken) {
    move(sw, parent, taken);
    best_[sw] = joined;
    tree_.order.push_back(sw);
  }
  void decline(SwitchId sw) {
    best_[sw] = none;
    on_dag_ = false;
  }
  // Gives a switch another parent. The tree's order, and depths and costs below it, go stale.
  void move(SwitchId sw, SwitchId parent, Candidate taken) {
    tree_.via[sw] = link_of(taken);
    tree_.parent[sw] = parent;
    cost_[sw] = cost_of(taken) - loads_->first_hop_bias(link_of(taken));
    depth_[sw] = static_cast<std::uint16_t>(depth_[parent] + 1);
  }
  void restore_order();

  // Takes every best candidate: shortest paths with no regard for layers.
  const SinkTree& grow_freely(SwitchId root);

  // For a link from a switch that has joined.
  Candidate candidate_over(LinkId link) const {
    const SwitchId from = from_[link];
    const float hop =
        from == tree_.root ? loads_->cost(link) : loads_->after(tree_.via[from]).cost(link);
    return candidate(carried_cost(from) + hop, link);
  }
  bool has_joined(SwitchId sw) const { return depth_[sw] != unreachable; }
  std::uint16_t depth(SwitchId sw) const { return depth_[sw]; }
  unsigned depth_of(Candidate one) const { return depth_[from_[link_of(one)]]; }
  SwitchId source_of(LinkId link) const { return from_[link]; }
  SwitchId target_of(LinkId link) const { return to_[link]; }
  const SinkTree& tree() const { return tree_; }

 private:
  static constexpr Candidate joined{0};
  static constexpr Candidate none{UINT64_MAX};

  float carried_cost(SwitchId sw) const {
    return cost_[sw] * (depth_[sw] < tuning::focused_hops ? focus_ : 1);
  }

  std::span<const SwitchId> advance_on_dag();

  float focus_;
  const SwitchGraph* graph_;
  const LinkLoads* loads_;
  IdVector<LinkId, SwitchId> from_;  // the graph's, packed for the cache
  IdVector<LinkId, SwitchId> to_;
  ShortestPathDag dag_;
  bool on_dag_ = false;  // every switch so far has joined at its shortest distance
  SinkTree tree_;
  IdVector<SwitchId, Candidate> best_;
  IdVector<SwitchId, float> cost_;
  IdVector<SwitchId, std::uint16_t> depth_;
  std::vector<SwitchId> reached_;
  std::size_t advanced_ = 0;
  std::size_t waves_ = 0;
};

}  // namespace osmlash
