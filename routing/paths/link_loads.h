// How many host pairs use each link and each turn, and what that makes a hop cost.
//
// A hop costs the routes that a flow would meet there for the first time: those on the link, less
// those that also take the same next link, since flows that travel together collide only once. This
// gives more bandwidth than levelling the link loads does, and it reuses turns, which saves lanes.
#pragma once

#include <cstdint>

#include "routing/model/network.h"
#include "routing/model/sink_tree.h"

namespace osmlash {

struct LoadCounts {
  IdVector<LinkId, std::int32_t> on_link;
  IdVector<TurnId, std::int32_t> on_turn;
  IdVector<LinkId, std::int32_t> trees;  // receivers whose tree has the link
};

class LinkLoads {
 public:
  LinkLoads(const Network& network, Senders senders);

  // Counts the routes from all senders to `receivers` hosts at the tree's root. A negative number
  // takes them off again. Returns how many routes those are.
  std::int64_t add(const SinkTree& tree, std::int32_t receivers);
  // The same for one switch's route alone, given from that switch inward.
  void add_route(SwitchId sender, std::span<const LinkId> route, std::int32_t receivers);

  // The costs of the links that continue one link.
  struct Onward {
    const float* price;
    const float* slowness;
    const std::int32_t* on_turn;
    std::uint32_t first_turn;  // of link 0, were it one of them

    float cost(LinkId link) const {
      const auto together = static_cast<float>(on_turn[first_turn + raw(link)]);
      return price[raw(link)] - together * slowness[raw(link)];
    }
  };
  Onward after(LinkId link) const {
    return {price_.data(), slowness_.data(), counts_.on_turn.data(),
            raw(turns_->id(link, LinkId{0}))};
  }
  // The cost of a link that leaves the root.
  float cost(LinkId link) const { return price_[link]; }
  // Both costs include this, which is not passed on to the routes behind. A sender's flows do not
  // collide with each other, so it favours links that the sender already uses.
  float first_hop_bias(LinkId link) const {
    return bias_ceiling_ - static_cast<float>(counts_.trees[link]) * own_weight_[link];
  }
  const LoadCounts& counts() const { return counts_; }
  LoadCounts take_counts() && { return std::move(counts_); }
  template <class Change>
  void count_with(Change change) {
    change(counts_);
    for (const LinkId link : price_.ids()) reprice(link);
  }
  const Senders& senders() const { return senders_; }

  // The sum of all routes' lengths.
  std::int64_t hops() const;

 private:
  // The 1 is the new flow itself, which makes an idle slow link dearer than an idle fast one.
  void reprice(LinkId link) {
    price_[link] =
        static_cast<float>(counts_.on_link[link] + 1) * slowness_[link] + first_hop_bias(link);
  }

  const Turns* turns_;
  Senders senders_;
  Senders behind_;  // scratch: senders whose route passes each switch
  LoadCounts counts_;
  IdVector<LinkId, float> slowness_;  // 1 for the fastest links
  IdVector<LinkId, float> own_weight_;
  IdVector<LinkId, float> price_;
  float bias_ceiling_ = 0;  // keeps costs positive
};

}  // namespace osmlash
