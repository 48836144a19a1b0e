// What spreads along routes is found by sweeping over the switches until nothing changes. In
// breadth-first order, there and back, a few sweeps do even for long paths.
#pragma once

#include "fabric/switch_graph.h"

namespace osmlash::verify {

class SweepOrder {
 public:
  explicit SweepOrder(const SwitchGraph& graph) : island_of_(graph.switches.size(), no_switch) {
    far_ends_.reserve(graph.links.size());
    for (const Link& link : graph.links) far_ends_.push_back(raw(link.to));
    for (const SwitchId origin : graph.switches.ids()) {
      std::size_t next = order_.size();
      reach(origin, origin);
      for (; next < order_.size(); ++next) {
        for (const LinkId link : graph.links_from(order_[next]))
          reach(graph.links[link].to, origin);
      }
    }
  }

  // Switches with the same neighbours are close together, which spares the caches.
  const std::vector<SwitchId>& switches() const { return order_; }
  // The switch that each link leads to, without the rest of a Link in the cache.
  const IdVector<LinkId, std::uint32_t>& far_ends() const { return far_ends_; }
  // The first switch of those that it is connected to.
  SwitchId island_of(SwitchId sw) const { return island_of_[sw]; }

  // Ends after a sweep in which every step(switch) has returned false.
  template <class Step>
  void sweep(Step&& step) const {
    for (bool again = true, back = true; again; back = !back) {
      again = false;
      for (std::size_t i = 0; i < order_.size(); ++i) {
        again |= step(order_[back ? order_.size() - 1 - i : i]);
      }
    }
  }

 private:
  void reach(SwitchId sw, SwitchId origin) {
    if (island_of_[sw] != no_switch) return;
    island_of_[sw] = origin;
    order_.push_back(sw);
  }

  IdVector<SwitchId, SwitchId> island_of_;
  std::vector<SwitchId> order_;
  IdVector<LinkId, std::uint32_t> far_ends_;
};

}  // namespace osmlash::verify
