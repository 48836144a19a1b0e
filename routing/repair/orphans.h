// The switches whose route to one destination crosses a break.
#pragma once

#include <span>
#include <vector>

#include "fabric/switch_graph.h"

namespace osmlash {

// A step that routes can no longer take: a cable that is gone, or a turn that a layer refuses.
struct Break {
  SwitchId at{};
  PortNumber port{};
  SwitchId next{};                 // where that port leads, or led; no_switch if that is gone too
  PortNumber next_port = no_port;  // the second half of a turn

  static Break of_turn(const SwitchGraph& graph, LinkId first, LinkId second) {
    const Link& outer = graph.links[second];
    return {outer.to, outer.to_port, outer.from, graph.links[first].to_port};
  }
};

class Orphans {
 public:
  explicit Orphans(const SwitchGraph& graph) : graph_(&graph), is_orphan_(graph.switches.size()) {}

  // The column must stay as it is while the result is in use.
  void find(std::span<const PortNumber> column, SwitchId root, std::span<const Break> breaks);

  // The switches at the breaks, and then the others, parents before children.
  std::span<const SwitchId> all() const { return found_; }
  PortNumber root_port() const { return root_port_; }
  bool contains(SwitchId sw) const { return is_orphan_[sw] != 0; }
  // The link from any switch's parent, by the column; no_link if there is none.
  LinkId via(SwitchId sw) const {
    const LinkId out = graph_->link_at(sw, column_[raw(sw)]);
    return out == no_link ? no_link : graph_->links[out].reverse;
  }

 private:
  const SwitchGraph* graph_;
  std::span<const PortNumber> column_;
  PortNumber root_port_{};
  std::vector<SwitchId> found_;
  IdVector<SwitchId, std::uint8_t> is_orphan_;
};

}  // namespace osmlash
