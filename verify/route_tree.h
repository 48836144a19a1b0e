// The routes of all switches toward one LID form a tree. Working on the tree instead of on pairs
// makes the cost of judging the tables proportional to their size.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "fabric/tables.h"

namespace osmlash::verify {

// Throws std::invalid_argument unless the tables have the dimensions of the graph.
void require_matching_shape(const SwitchGraph& graph, const Tables& tables);

// Where an out-port leads. Links are counted among those of their own switch.
struct Hop {
  SwitchId next{};  // past the last switch, if to none
  std::uint8_t link_index = 0;
  std::uint8_t reverse_index = 0;
  PortNumber port{};
  PortNumber arrival_port{};
};

// The hop for any port number, valid or not, of any switch.
class Wiring {
 public:
  explicit Wiring(const SwitchGraph& graph);

  const Hop& hop(SwitchId sw, PortNumber port) const {
    return hops_[raw(sw) * stride_ + std::min<std::size_t>(raw(port), stride_ - 1)];
  }

 private:
  std::size_t stride_ = 1;
  std::vector<Hop> hops_;
};

// Scratch space for one thread, to be filled for one LID after another.
class RouteTree {
 public:
  RouteTree(const SwitchGraph& graph, const Wiring& wiring, const ForwardingTables& forwarding);

  void follow(const Endpoint& destination, Lid lid);

  // The switches that deliver over at least one link, each before the one that it forwards to.
  std::span<const SwitchId> upstream_first() const { return {order_.data(), branch_count_}; }
  bool all_deliver() const { return all_deliver_; }
  bool delivers(SwitchId sw) const { return all_deliver_ || delivers_[sw] != 0; }

  // At the destination's switch, link_index is one past the last link.
  const Hop& hop(SwitchId sw) const { return hops_[sw]; }
  LinkId link(SwitchId sw) const {
    return LinkId{graph_.switches[sw].first_link + hops_[sw].link_index};
  }

 private:
  void reorder(SwitchId root, bool root_delivers);
  std::size_t sort_upstream_first();
  void sort_deepest_first(SwitchId root);
  void keep_delivering(std::size_t sorted, SwitchId root, bool root_delivers);

  const SwitchGraph& graph_;
  const Wiring& wiring_;
  const ForwardingTables& forwarding_;
  IdVector<SwitchId, Hop> hops_;
  IdVector<SwitchId, std::uint32_t> feeders_;  // switches that forward here and are not yet sorted
  IdVector<SwitchId, std::uint32_t> depths_;
  SwitchId depths_root_ = no_switch;  // if set, order_ is by the depths below this switch
  IdVector<SwitchId, std::uint8_t> delivers_;
  std::vector<SwitchId> order_;
  std::size_t branch_count_ = 0;
  bool all_deliver_ = false;
};

}  // namespace osmlash::verify
