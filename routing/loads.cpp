#include "routing/loads.h"

#include <algorithm>
#include <numeric>

namespace osmlash {

Loads::Loads(const SwitchGraph& graph, const Turns& turns, Senders senders)
    : turns_(&turns),
      senders_(std::move(senders)),
      on_link_(graph.links.size()),
      on_turn_(turns.size()),
      slowness_(graph.links.size()),
      price_(graph.links.size()) {
  std::uint32_t fastest = 1;
  for (const Link& link : graph.links) fastest = std::max(fastest, link.mbps);
  for (const LinkId link : graph.links.ids()) {
    const std::uint32_t mbps = std::max(1U, graph.links[link].mbps);
    slowness_[link] = static_cast<float>(fastest) / static_cast<float>(mbps);
    reprice(link);
  }
}

void Loads::restart(Senders senders) {
  senders_ = std::move(senders);
  std::ranges::fill(on_link_, 0);
  std::ranges::fill(on_turn_, 0);
  for (const LinkId link : price_.ids()) reprice(link);
}

std::int64_t Loads::hops() const {
  return std::accumulate(on_link_.begin(), on_link_.end(), std::int64_t{0});
}

void Loads::add(const Tree& tree, std::int32_t receivers) {
  if (receivers == 0) return;
  behind_ = senders_;
  for (const SwitchId sw : tree.inward()) {
    const LinkId link = tree.via[sw];
    const SwitchId parent = tree.parent[sw];
    const std::int32_t routes = behind_[sw] * receivers;
    behind_[parent] += behind_[sw];
    on_link_[link] += routes;
    reprice(link);
    if (parent != tree.root) on_turn_[turns_->id(tree.via[parent], link)] += routes;
  }
}

}  // namespace osmlash
