// The links that the jobs' routes may take. Unlike elsewhere in routing/, a link in this folder
// points the way that its traffic goes: paths are searched from the sender.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "routing/passes/routing.h"

namespace osmlash {

// What the jobs' routes are laid over.
struct UsualRoutes {
  const SwitchGraph& graph;
  const ForwardingTables& forwarding;
  const Layering& layering;
  const ChannelOrder& order;
  bool is_fat_tree = false;
  IdVector<LinkId, std::uint8_t> avoided;  // both directions of each cable
};

// For one destination switch, each switch's links by whether they lead closer.
class Approaches {
 public:
  Approaches(const UsualRoutes& usual, bool with_detours);

  void aim_at(SwitchId root);
  std::uint16_t distance(SwitchId sw) const { return now_->distance[sw]; }
  SwitchId far_end(LinkId link) const { return far_end_[link]; }
  // Those that make a path at most this many hops longer. Valid until the next call.
  std::span<const LinkId> from(SwitchId sw, unsigned extra_hops) {
    if (now_->lists[sw].first == unlisted) list(sw);
    const List& list = now_->lists[sw];
    return {steps_.data() + list.first, list.within[std::min(extra_hops, 2U)]};
  }

 private:
  static constexpr std::uint32_t unlisted = UINT32_MAX;
  struct List {
    std::uint32_t first = unlisted;
    std::array<std::uint8_t, 3> within{};
  };
  struct Toward {
    IdVector<SwitchId, std::uint16_t> distance;
    IdVector<SwitchId, List> lists;
  };

  void measure(SwitchId root);
  void list(SwitchId sw);

  const SwitchGraph& graph_;
  bool with_detours_;
  IdVector<LinkId, SwitchId> far_end_;  // an avoided link leads back to its own switch
  IdVector<SwitchId, Toward> toward_;
  Toward* now_ = nullptr;
  std::vector<LinkId> steps_;
  std::size_t listed_switches_ = 0;
};

}  // namespace osmlash
