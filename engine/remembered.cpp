#include "engine/remembered.h"

#include <algorithm>
#include <functional>

#include "base/limits.h"

namespace osmlash {
namespace {

class Memory {
 public:
  Memory(const RoutedFabric& seen, const Fabric& old_fabric, const SwitchGraph& old_graph,
         const Matching& match)
      : fabric_(seen.fabric),
        old_fabric_(old_fabric),
        old_graph_(old_graph),
        node_of_(old_graph.switches.size()),
        switch_count_(seen.graph.switches.size()) {
    for (const SwitchId sw : seen.graph.switches.ids()) {
      if (match.old_switch[sw] == no_switch) continue;
      node_of_[match.old_switch[sw]] = seen.graph.switches[sw].node;
      reached_.push_back(match.old_switch[sw]);
    }
    for (const Endpoint& end : seen.graph.endpoints) {
      std::fill_n(taken_.begin() + raw(end.base_lid), end.lid_count, true);
    }
  }

  // Outward from what is in sight, so a switch that no cable leads to any more is forgotten.
  Fabric recall() && {
    for (std::size_t next = 0; next < reached_.size();) {
      const SwitchId sw = reached_[next++];
      for (const LinkId link : old_graph_.links_from(sw)) recall_cable(old_graph_.links[link]);
      for (const Endpoint& end : old_graph_.endpoints_at(sw)) {
        if (end.is_adapter()) recall_adapter(end);
      }
    }
    return std::move(fabric_);
  }

 private:
  bool is_free(SwitchId old, PortNumber port) const {
    const auto& ports = fabric_.nodes[*node_of_[old]].ports;
    return raw(port) < ports.size() && !ports[port].peer;
  }

  void plug(PortRef a, PortRef old_a, PortRef b) {
    fabric_.connect(a, b);
    fabric_.port(a).mbps = fabric_.port(b).mbps = old_fabric_.port(old_a).mbps;
  }

  void recall_cable(const Link& link) {
    if (!is_free(link.from, link.from_port)) return;
    if (!node_of_[link.to] && switch_count_ < limits::max_switches) {
      ++switch_count_;
      node_of_[link.to] = copy_of({old_graph_.switches[link.to].node, {}});
      reached_.push_back(link.to);
    }
    if (!node_of_[link.to] || !is_free(link.to, link.to_port)) return;
    plug({*node_of_[link.from], link.from_port},
         {old_graph_.switches[link.from].node, link.from_port}, {*node_of_[link.to], link.to_port});
  }

  void recall_adapter(const Endpoint& end) {
    if (!is_free(end.at, end.switch_port)) return;
    plug({copy_of(end.port), end.port.port}, end.port, {*node_of_[end.at], end.switch_port});
  }

  // Without cables, and with a LID for that port.
  NodeId copy_of(PortRef end_port) {
    Node& node = fabric_.nodes.emplace_back(old_fabric_.nodes[end_port.node]);
    for (Port& port : node.ports) port.peer.reset();
    Port& port = node.ports[end_port.port];
    if (port.lid != Lid{0}) port.lid = take_lids(raw(port.lid), 1U << port.lmc);
    return static_cast<NodeId>(fabric_.nodes.size() - 1);
  }

  Lid take_lids(std::size_t first, std::size_t count) {
    const auto are_free = [&] {
      return first + count <= taken_.size() &&
             std::none_of(taken_.begin() + static_cast<std::ptrdiff_t>(first),
                          taken_.begin() + static_cast<std::ptrdiff_t>(first + count),
                          std::identity{});
    };
    if (!are_free()) {
      for (first = spare_; first < taken_.size() && !are_free();) ++first;
      if ((spare_ = first) == taken_.size()) return Lid{0};
    }
    std::fill_n(taken_.begin() + static_cast<std::ptrdiff_t>(first), count, true);
    return static_cast<Lid>(first);
  }

  Fabric fabric_;
  const Fabric& old_fabric_;
  const SwitchGraph& old_graph_;
  IdVector<SwitchId, std::optional<NodeId>> node_of_;  // of each old switch
  std::vector<SwitchId> reached_;
  std::size_t switch_count_;
  std::vector<bool> taken_ = std::vector<bool>(limits::max_unicast_lid + 1);
  std::size_t spare_ = 1;
};

}  // namespace

Fabric with_remembered(const RoutedFabric& seen, const Fabric& old_fabric,
                       const SwitchGraph& old_graph, const Matching& match) {
  return Memory(seen, old_fabric, old_graph, match).recall();
}

}  // namespace osmlash
