#include "analysis/cabling.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "base/limits.h"

namespace osmlash {
namespace {

// Each cable once, by an end on a switch if it has one.
std::vector<PortRef> all_cables(const Fabric& fabric) {
  const auto rank = [&](PortRef at) { return std::pair(!fabric.nodes[at.node].is_switch(), at); };
  std::vector<PortRef> cables;
  for (const NodeId node : fabric.nodes.ids()) {
    for (const PortNumber number : fabric.nodes[node].ports.ids()) {
      const PortRef near{node, number};
      const auto far = fabric.port(near).peer;
      if (far && rank(near) < rank(*far)) cables.push_back(near);
    }
  }
  return cables;
}

struct Farthest {
  unsigned hops = 0;
  SwitchId at{};
};

// Of the nodes that a subnet manager on a host of this switch must find.
Farthest farthest_from(const SwitchGraph& graph, SwitchId origin) {
  const auto distance = distances_from(graph, origin);
  Farthest farthest;
  for (const SwitchId sw : graph.switches.ids()) {
    if (distance[sw] == unreachable) continue;
    const unsigned hops = 1U + distance[sw] + (graph.switches[sw].adapter_count > 0 ? 1U : 0U);
    if (hops > farthest.hops) farthest = {hops, sw};
  }
  return farthest;
}

void warn_of_reach(const SwitchGraph& graph, const Labels& labels, std::vector<std::string>& all) {
  if (graph.switches.empty()) return;
  // No two switches are further apart than twice the farthest is from the first.
  if (2U * std::ranges::max(distances_from(graph, SwitchId{})) + 2 <= limits::max_directed_hops) {
    return;
  }
  Farthest worst;
  SwitchId worst_origin{};
  std::size_t well_placed = 0;
  for (const SwitchId sw : graph.switches.ids()) {
    if (graph.switches[sw].host_count == 0) continue;
    const Farthest farthest = farthest_from(graph, sw);
    if (farthest.hops <= limits::max_directed_hops) well_placed += graph.switches[sw].host_count;
    if (farthest.hops > worst.hops) std::tie(worst, worst_origin) = std::pair(farthest, sw);
  }
  if (worst.hops <= limits::max_directed_hops) return;
  all.push_back(fmt::format(
      "A subnet manager finds only nodes within {} hops, as a directed route has {} entries. From "
      "a "
      "host on {}, it is {} hops to the far side of {}. {} of the {} hosts can reach every node.",
      limits::max_directed_hops, limits::max_directed_hops + 1,
      labels.of(graph.switches[worst_origin].node), worst.hops,
      labels.of(graph.switches[worst.at].node), well_placed, graph.host_count));
}

}  // namespace

std::size_t count_back_to_back(const Fabric& fabric) {
  return 2 * static_cast<std::size_t>(std::ranges::count_if(all_cables(fabric), [&](PortRef end) {
           return !fabric.nodes[end.node].is_switch();
         }));
}

std::vector<std::string> cabling_warnings(const Fabric& fabric, const SwitchGraph& graph,
                                          const Labels& labels) {
  std::vector<std::string> warnings;
  warn_of_reach(graph, labels, warnings);
  std::vector<PortRef> unknown = all_cables(fabric);
  std::erase_if(unknown, [&](PortRef end) { return fabric.port(end).mbps != 0; });
  if (!unknown.empty()) {
    const PortRef end = unknown.front();
    warnings.push_back(fmt::format(
        "The speed of the cable from {} to {}{} is unknown.", labels.of(end),
        labels.of(fabric.port(end).peer.value_or(end)),
        unknown.size() == 1 ? "" : fmt::format(", and of {} more,", unknown.size() - 1)));
  }
  return warnings;
}

std::vector<PortRef> cables_not_in(const Fabric& other, const Fabric& fabric) {
  // By port GUIDs, which every format gives.
  const auto key = [](const Fabric& in, PortRef end) {
    const auto name = [&](PortRef at) {
      const Node& node = in.nodes[at.node];
      return std::pair(node.ports[node.is_switch() ? PortNumber{0} : at.port].guid, at.port);
    };
    const auto near = name(end);
    const auto far = name(in.port(end).peer.value_or(end));
    return std::pair(std::min(near, far), std::max(near, far));
  };
  std::set<decltype(key(other, {}))> known;
  for (const PortRef end : all_cables(other)) known.insert(key(other, end));
  std::vector<PortRef> cables = all_cables(fabric);
  std::erase_if(cables, [&](PortRef end) { return known.contains(key(fabric, end)); });
  return cables;
}

}  // namespace osmlash
