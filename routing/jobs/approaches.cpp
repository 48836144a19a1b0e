#include "routing/jobs/approaches.h"

#include "routing/jobs/tuning.h"

namespace osmlash {

Approaches::Approaches(const UsualRoutes& usual, bool with_detours)
    : graph_(usual.graph), with_detours_(with_detours), toward_(graph_.switches.size()) {
  for (const LinkId id : graph_.links.ids()) {
    far_end_.push_back(usual.avoided[id] != 0 ? graph_.links[id].from : graph_.links[id].to);
  }
}

void Approaches::aim_at(SwitchId root) {
  if (steps_.size() + listed_switches_ > tuning::max_cached_steps) {
    steps_.clear();
    listed_switches_ = 0;
    std::ranges::fill(toward_, Toward{});
  }
  now_ = &toward_[root];
  if (now_->distance.empty()) measure(root);
}

void Approaches::measure(SwitchId root) {
  now_->lists.resize(toward_.size());
  listed_switches_ += toward_.size();
  auto& distance = now_->distance;
  distance.assign(toward_.size(), unreachable);
  distance[root] = 0;
  std::vector<SwitchId> queue{root};
  for (std::size_t i = 0; i < queue.size() && queue.size() < distance.size(); ++i) {
    const auto farther = static_cast<std::uint16_t>(distance[queue[i]] + 1);
    for (const LinkId link : graph_.links_from(queue[i])) {
      if (distance[far_end_[link]] != unreachable) continue;
      distance[far_end_[link]] = farther;
      queue.push_back(far_end_[link]);
    }
  }
}

void Approaches::list(SwitchId sw) {
  List& list = now_->lists[sw];
  list.first = static_cast<std::uint32_t>(steps_.size());
  for (unsigned extra = 0; extra < list.within.size(); ++extra) {
    const unsigned wanted = distance(sw) - 1U + extra;
    for (const LinkId link :
         extra == 0 || with_detours_ ? graph_.links_from(sw) : IdRange<LinkId>(0, 0)) {
      const SwitchId to = far_end_[link];
      if (distance(to) == wanted && to != sw) steps_.push_back(link);
    }
    list.within[extra] = static_cast<std::uint8_t>(steps_.size() - list.first);
  }
}

}  // namespace osmlash
