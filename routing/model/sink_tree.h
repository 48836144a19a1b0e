// The routes of all switches toward one destination, as a tree that grows outward from it.
#pragma once

#include <span>
#include <vector>

#include "fabric/switch_graph.h"

namespace osmlash {

struct SinkTree {
  SwitchId root{};
  IdVector<SwitchId, LinkId> via;  // the link from the parent; no_link at the root and off the tree
  IdVector<SwitchId, SwitchId> parent;
  std::vector<SwitchId> order;  // the switches on the tree, root first and parents before children

  explicit SinkTree(const SwitchGraph& graph)
      : via(graph.switches.size(), no_link), parent(graph.switches.size(), no_switch) {}

  std::span<const SwitchId> branches() const { return std::span(order).subspan(1); }

  // The same switches, children before parents.
  struct Inward {
    std::vector<SwitchId>::const_reverse_iterator first, last;
    auto begin() const { return first; }
    auto end() const { return last; }
  };
  Inward inward() const { return {order.rbegin(), order.rend() - 1}; }
};

// How many senders each switch stands for.
using Senders = IdVector<SwitchId, std::int32_t>;

// One LID's entry in each switch's forwarding table.
using Column = std::span<PortNumber>;

// Leaves the root's own entry alone.
void write_column(const SwitchGraph& graph, const SinkTree& tree, Column column);

class TreeReader {
 public:
  explicit TreeReader(const SwitchGraph& graph);

  // A switch whose entries do not lead to the root keeps its `via`, if that link exists, but is
  // left out of `order`. The tree is valid until the next call.
  const SinkTree& read(std::span<const PortNumber> column, SwitchId root);

 private:
  struct Hop {
    LinkId via = no_link;
    SwitchId parent = no_switch;
  };

  SinkTree tree_;
  std::size_t stride_ = 1;
  std::vector<Hop> hops_;  // per switch and port
  IdVector<SwitchId, std::uint32_t> waiting_children_;
  std::vector<SwitchId> leaves_first_;
};

}  // namespace osmlash
