// What spreads along routes is found by sweeping over the switches until nothing changes. In
// breadth-first order, there and back, a few sweeps do even for long paths.
#pragma once

#include "fabric/switch_graph.h"

namespace osmlash::verify {

class SweepOrder {
 public:
  explicit SweepOrder(const SwitchGraph& graph) : island_of_(graph.switches.size(), no_switch) {
    for (const SwitchId origin : graph.switches.ids()) {
      std::size_t next = order_.size();
      reach(origin, origin);
      for (; next < order_.size(); ++next) {
        for (const LinkId link : graph.links_from(order_[next]))
          reach(graph.links[link].to, origin);
      }
    }
  }

  // The first switch of those that it is connected to.
  SwitchId island_of(SwitchId sw) const { return island_of_[sw]; }

  // Ends after a sweep in which every step(switch) has returned false.
  template <class Step>
  void sweep(Step&& step) const {
    for (bool again = true, back = false; again; back = !back) {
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
};

}  // namespace osmlash::verify
