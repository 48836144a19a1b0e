// Grows a tree outward from its root, one hop at a time. Each switch in the next wave is offered
// its cheapest link from the present one; of equal costs, the lowest link wins. This is the inner
// loop of all routing.
#pragma once

#include <bit>
#include <cstdint>

#include "routing/ladder.h"
#include "routing/loads.h"

namespace osmlash {

class Wavefront {
 public:
  // A link and the cost of the whole route through it. Offers compare by cost, then by link.
  enum class Offer : std::uint64_t {};
  static Offer offer(float cost, LinkId link) {
    return Offer{std::uint64_t{std::bit_cast<std::uint32_t>(cost)} << 32 | raw(link)};
  }
  static LinkId link_of(Offer offer) { return static_cast<LinkId>(raw(offer)); }
  static float cost_of(Offer offer) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(raw(offer) >> 32));
  }

  // Near the root, each hop counts `focus` times as much as the one before it on the route. A high
  // focus gathers a destination's routes on few links. They cannot collide with each other there,
  // and they leave the other links to the destinations that are still to come.
  Wavefront(const SwitchGraph& graph, const Distances& distances, const Loads& loads, float focus);

  void start(SwitchId root);
  // Makes offers from the switches that joined since the last call. Returns those that got one;
  // each must then join or decline.
  std::span<const SwitchId> advance();
  Offer best_offer(SwitchId sw) const { return best_[sw]; }
  void join(SwitchId sw, SwitchId parent, Offer taken) {
    move(sw, parent, taken);
    best_[sw] = joined;
    tree_.order.push_back(sw);
  }
  void decline(SwitchId sw) {
    best_[sw] = none;
    on_ladder_ = false;
  }
  // Gives a switch another parent. The tree's order, and depths and costs below it, go stale.
  void move(SwitchId sw, SwitchId parent, Offer taken) {
    tree_.via[sw] = link_of(taken);
    tree_.parent[sw] = parent;
    cost_[sw] = cost_of(taken) - loads_->first_hop_bias(link_of(taken));
    depth_[sw] = static_cast<std::uint16_t>(depth_[parent] + 1);
  }
  void restore_order();

  // Takes every best offer: shortest paths with no regard for layers.
  const Tree& grow_freely(SwitchId root);

  // What `from`, which has joined, would offer over one of its links.
  Offer offer_from(SwitchId from, LinkId link) const {
    const float hop =
        from == tree_.root ? loads_->cost(link) : loads_->after(tree_.via[from]).cost(link);
    return offer(carried_cost(from) + hop, link);
  }
  bool has_joined(SwitchId sw) const { return depth_[sw] != unreachable; }
  std::uint16_t depth(SwitchId sw) const { return depth_[sw]; }
  SwitchId source_of(LinkId link) const { return from_[link]; }
  const Tree& tree() const { return tree_; }

 private:
  static constexpr Offer joined{0};
  static constexpr Offer none{UINT64_MAX};

  static constexpr unsigned focused_hops = 4;

  float carried_cost(SwitchId sw) const {
    return cost_[sw] * (depth_[sw] < focused_hops ? focus_ : 1);
  }

  std::span<const SwitchId> climb();

  float focus_;
  const SwitchGraph* graph_;
  const Loads* loads_;
  IdVector<LinkId, SwitchId> from_;  // the graph's, packed for the cache
  IdVector<LinkId, SwitchId> to_;
  Ladder ladder_;
  bool on_ladder_ = false;  // every switch so far has joined at its shortest distance
  Tree tree_;
  IdVector<SwitchId, Offer> best_;
  IdVector<SwitchId, float> cost_;
  IdVector<SwitchId, std::uint16_t> depth_;
  std::vector<SwitchId> offered_;
  std::size_t advanced_ = 0;
  std::size_t waves_ = 0;
};

}  // namespace osmlash
