#include "routing/cdg/escape_tree.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "fabric/components.h"

namespace osmlash {
namespace {

IdVector<SwitchId, std::int64_t> positions(const std::vector<SwitchId>& order) {
  IdVector<SwitchId, std::int64_t> position(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) position[order[i]] = static_cast<std::int64_t>(i);
  return position;
}

// Takes each island from the first of `starts` that lies on it.
std::vector<SwitchId> breadth_first(const SwitchGraph& graph, const std::vector<SwitchId>& starts) {
  std::vector<SwitchId> order;
  IdVector<SwitchId, std::uint8_t> listed(graph.switches.size());
  const auto list = [&](SwitchId sw) {
    if (std::exchange(listed[sw], 1) == 0) order.push_back(sw);
  };
  std::size_t next = 0;
  for (const SwitchId start : starts) {
    for (list(start); next < order.size(); ++next) {
      for (const LinkId link : graph.links_from(order[next])) list(graph.links[link].to);
    }
  }
  return order;
}

}  // namespace

std::vector<std::vector<SwitchId>> orders_for_layers(const SwitchGraph& graph,
                                                     const Distances& distances,
                                                     const Senders& senders, unsigned count) {
  std::int32_t most = 0;
  for (const std::int32_t hosts : senders) most = std::max(most, hosts);
  std::vector<SwitchId> starts;
  IdVector<SwitchId, std::int64_t> remoteness;
  for (const SwitchId sw : graph.switches.ids()) {
    const auto row = distances.from(sw);
    starts.push_back(sw);
    remoteness.push_back(std::accumulate(row.begin(), row.end(), std::int64_t{0}));
  }
  IdVector<SwitchId, int> nearest_start(starts.size(), unreachable);
  std::vector<std::vector<SwitchId>> orders;
  while (orders.size() < count) {
    std::ranges::sort(starts, {}, [&](SwitchId sw) {
      return std::tuple(senders[sw] * 2 <= most, -nearest_start[sw], remoteness[sw], sw);
    });
    orders.push_back(breadth_first(graph, starts));
    for (const SwitchId sw : starts) {
      nearest_start[sw] = std::min<int>(nearest_start[sw], distances.between(starts.front(), sw));
    }
  }
  return orders;
}

LinkRanks up_down_ranks(const SwitchGraph& graph, const std::vector<SwitchId>& order) {
  const auto position = positions(order);
  LinkRanks ranks;
  for (const Link& link : graph.links) {
    const std::int64_t from = position[link.from];
    ranks.push_back(position[link.to] < from ? -from - 1 : from + 1);
  }
  return ranks;
}

EscapeTree EscapeTree::along(const SwitchGraph& graph, const std::vector<SwitchId>& order) {
  const auto position = positions(order);
  EscapeTree escape_tree = none(graph);
  for (const SwitchId sw : order) {
    // Of parallel cables the fastest, since all multicast traffic may cross it.
    const auto merit = [&](LinkId link) {
      return std::pair(-position[graph.links[link].to], graph.links[link].mbps);
    };
    LinkId best = no_link;
    for (const LinkId link : graph.links_from(sw)) {
      if (position[graph.links[link].to] > position[sw]) continue;
      if (best == no_link || merit(link) > merit(best)) best = link;
    }
    if (best != no_link) escape_tree.add(graph, best);
  }
  return escape_tree;
}

std::vector<Turn> EscapeTree::turns_with(const SwitchGraph& graph, LinkId cable) const {
  std::vector<Turn> turns;
  for (const LinkId link : {cable, graph.links[cable].reverse}) {
    const LinkId back = graph.links[link].reverse;
    for (const LinkId onward : graph.links_from(graph.links[link].to)) {
      if (contains[onward] == 0 || onward == back) continue;
      turns.push_back({link, onward});
      turns.push_back({graph.links[onward].reverse, back});
    }
  }
  return turns;
}

bool EscapeTree::reconnect(const SwitchGraph& graph, const Cost& cost, const Admit& admit) {
  Components<SwitchId> components(graph.switches.size());
  for (const LinkId link : contains.ids()) {
    if (contains[link] != 0) components.join(graph.links[link].from, graph.links[link].to);
  }
  std::vector<std::pair<int, LinkId>> candidates;
  for (const LinkId id : contains.ids()) {
    const Link& link = graph.links[id];
    if (link.reverse < id || components.joined(link.from, link.to)) continue;
    candidates.emplace_back(cost(id), id);
  }
  std::ranges::sort(candidates);
  for (const auto& [price, id] : candidates) {
    const Link& link = graph.links[id];
    if (components.joined(link.from, link.to) || !admit(turns_with(graph, id))) continue;
    add(graph, id);
    components.join(link.from, link.to);
  }
  return std::ranges::all_of(
      graph.links, [&](const Link& link) { return components.joined(link.from, link.to); });
}

void EscapeTree::root_at(const SwitchGraph& graph, SwitchId root, SinkTree& tree) const {
  tree.root = root;
  std::ranges::fill(tree.via, no_link);
  tree.parent[root] = no_switch;
  tree.order.assign(1, root);
  for (std::size_t i = 0; i < tree.order.size(); ++i) {
    const SwitchId sw = tree.order[i];
    for (const LinkId link : graph.links_from(sw)) {
      if (contains[link] == 0 || graph.links[link].to == tree.parent[sw]) continue;
      const SwitchId child = graph.links[link].to;
      tree.via[child] = link;
      tree.parent[child] = sw;
      tree.order.push_back(child);
    }
  }
}

IdVector<SwitchId, std::vector<PortNumber>> EscapeTree::multicast_ports(
    const SwitchGraph& graph, std::span<const Endpoint> members) const {
  IdVector<SwitchId, std::vector<PortNumber>> ports(graph.switches.size());
  for (const Endpoint& member : members) ports[member.at].push_back(member.switch_port);
  IdVector<SwitchId, std::uint8_t> done(graph.switches.size());
  SinkTree tree(graph);
  for (const Endpoint& member : members) {
    if (std::exchange(done[member.at], 1) != 0) continue;
    root_at(graph, member.at, tree);
    for (const SwitchId sw : tree.inward()) {
      done[sw] = 1;
      if (ports[sw].empty()) continue;
      ports[sw].push_back(graph.links[tree.via[sw]].to_port);
      ports[tree.parent[sw]].push_back(graph.links[tree.via[sw]].from_port);
    }
  }
  return ports;
}

}  // namespace osmlash
