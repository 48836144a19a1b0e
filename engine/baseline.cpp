#include "engine/baseline.h"

#include <algorithm>
#include <map>

#include "engine/inventory.h"
#include "engine/ranks.h"
#include "routing/grow.h"
#include "routing/repair/repair.h"

namespace osmlash {
namespace {

// Each host's port, and how many were routed before it.
std::map<PortRef, std::size_t> routing_order(const Baseline& baseline, const TreeHints& hints) {
  std::map<PortRef, std::size_t> order;
  for (const PortRef port : baseline.ranks) order.emplace(port, order.size());
  if (!order.empty()) return order;
  for (const Endpoint& host : ranks_by_name(RoutedFabric(*baseline.fabric), hints))
    order.emplace(host.port, order.size());
  return order;
}

// The new cables that join known switches, in a port that had another. They stay out of the
// baseline, so that its tables come back with the old cabling.
std::vector<LinkId> moved_cables(const SwitchGraph& graph, const SwitchGraph& whole,
                                 const Matching& match) {
  std::vector<LinkId> moved;
  for (const LinkId id : graph.links.ids()) {
    const Link& link = graph.links[id];
    const SwitchId from = match.old_switch[link.from];
    const SwitchId to = match.old_switch[link.to];
    if (match.old_link[id] != no_link || from == no_switch || to == no_switch) continue;
    if (whole.link_at(from, link.from_port) != no_link ||
        whole.link_at(to, link.to_port) != no_link)
      moved.push_back(id);
  }
  return moved;
}

}  // namespace

const LoadCounts* Baseline::loads(unsigned threads) const {
  if (routing.layering.scheme.count > 1) return nullptr;
  std::call_once(counted->once, [&] { counted->loads = count_loads(graph, routing, threads); });
  return &counted->loads;
}

Growth::Growth(const Baseline& baseline, const SwitchGraph& seen, const Matching& match)
    : is_fresh(match.new_hosts + match.new_links > 0) {
  const auto share_of = [](std::size_t added, std::size_t known, std::size_t in_sight) {
    return static_cast<double>(added) /
           static_cast<double>(std::max({std::size_t{1}, known, in_sight}));
  };
  const std::size_t hosts = baseline.added_hosts + match.new_hosts;
  const std::size_t links = baseline.added_links + match.new_links;
  share = std::max(share_of(hosts, baseline.graph.host_count, seen.host_count),
                   share_of(links, baseline.graph.links.size(), seen.links.size()));
  count = hosts + links / 2;
}

std::vector<Endpoint> ranks_by_name(const RoutedFabric& routed, const TreeHints& hints) {
  auto [ranks, others] = rank_hosts(routed, hints);
  ranks.insert(ranks.end(), others.begin(), others.end());
  return std::move(ranks);
}

RoutedFabric without_cables(const RoutedFabric& seen, std::span<const PortRef> ends) {
  if (ends.empty()) return seen.without_tables();
  Fabric fabric = seen.fabric;
  for (const PortRef end : ends) fabric.disconnect(end);
  return RoutedFabric(std::move(fabric));
}

std::size_t count_renamed(const Baseline& baseline, const RoutedFabric& seen, const Matching& match,
                          const TreeHints& hints) {
  if (!baseline.routing.is_fat_tree) return 0;
  std::map<PortRef, PortRef> renamed;
  for (std::size_t i = 0; i < seen.graph.endpoints.size(); ++i) {
    const Endpoint* old = match.old_endpoint[i];
    if (old == nullptr || !old->is_host()) continue;
    const Node& now = seen.fabric.nodes[seen.graph.endpoints[i].port.node];
    const Node& before = baseline.fabric->nodes[old->port.node];
    if (now.guid == before.guid && now.name != before.name)
      renamed.emplace(seen.graph.endpoints[i].port, old->port);
  }
  if (renamed.empty()) return 0;
  const auto order = routing_order(baseline, hints);
  std::vector<std::size_t> positions;
  for (const Endpoint& host : ranks_by_name(seen, hints)) {
    const auto old = renamed.find(host.port);
    const auto routed = old == renamed.end() ? order.end() : order.find(old->second);
    // Hosts that came later were never ranked by name.
    if (routed == order.end() || routed->second + baseline.added_hosts >= order.size()) continue;
    positions.push_back(routed->second);
  }
  const bool are_all = positions.size() == seen.graph.host_count;
  return are_all && std::ranges::is_sorted(positions) ? 0 : positions.size();
}

SharedBaseline extended(const SharedBaseline& baseline, const RoutedFabric& usable,
                        const PlanRequest& request) {
  const Matching match(usable.graph, baseline->graph);
  std::vector<PortRef> moved;
  for (const LinkId id : moved_cables(usable.graph, baseline->graph, match)) {
    const Link& link = usable.graph.links[id];
    moved.push_back({usable.graph.switches[link.from].node, link.from_port});
  }
  if (match.new_links + match.new_endpoints + match.unknown_guids == moved.size()) return baseline;

  Inventory inventory(*baseline->fabric);
  inventory.observe(without_cables(usable, moved));
  Fabric fabric = inventory.known();
  for (const NodeId id : baseline->fabric->nodes.ids()) {
    const Node& ranked = baseline->fabric->nodes[id];
    if (ranked.guid == fabric.nodes[id].guid) fabric.nodes[id].name = ranked.name;
  }
  assign_missing_lids(fabric);  // that of a missing host may be another's by now
  const RoutedFabric whole(std::move(fabric));

  const auto order = routing_order(*baseline, request.tree);
  std::vector<Endpoint> ranks = ranks_by_name(whole, request.tree);
  std::ranges::stable_sort(ranks, {}, [&](const Endpoint& host) {
    return order.contains(host.port) ? order.at(host.port) : order.size();
  });
  const std::vector<SwitchId> roots = find_roots(whole.graph, request.tree);
  const RoutingRequest asked{1, Clients::AnySl, thread_count(request), ranks, roots};
  Baseline grown{{whole.graph, grow(whole.graph, baseline->graph, baseline->routing, asked)},
                 whole.shared_fabric(),
                 baseline->origin,
                 baseline->added_hosts + match.new_hosts,
                 baseline->added_links + match.new_links - moved.size()};
  for (const Endpoint& host : ranks) grown.ranks.push_back(host.port);
  return std::make_shared<const Baseline>(std::move(grown));
}

std::shared_ptr<const RoutedGraph> repaired_for(const SharedBaseline& baseline,
                                                const SwitchGraph& usable,
                                                const std::shared_ptr<const RoutedGraph>& last,
                                                unsigned threads) {
  for (const auto& ready : {std::shared_ptr<const RoutedGraph>(baseline), last}) {
    if (!ready) continue;
    const Matching match(usable, ready->graph);
    if (match.same_switches && match.same_cabling()) return ready;
  }
  const SwitchGraph& whole = baseline->graph;
  Fabric left = *baseline->fabric;
  const Matching match(usable, whole);
  std::vector<bool> is_kept(whole.links.size());
  for (const LinkId old : match.old_link) {
    if (old != no_link) is_kept[raw(old)] = true;
  }
  for (const LinkId id : whole.links.ids()) {
    const Link& link = whole.links[id];
    if (!is_kept[raw(id)]) left.disconnect({whole.switches[link.from].node, link.from_port});
  }
  for (const LinkId id : moved_cables(usable, whole, match)) {
    const Link& link = usable.links[id];
    const PortRef near{whole.switches[match.old_switch[link.from]].node, link.from_port};
    const PortRef far{whole.switches[match.old_switch[link.to]].node, link.to_port};
    for (const PortRef end : {near, far}) left.disconnect(end);
    left.connect(near, far);
    left.port(near).mbps = left.port(far).mbps = link.mbps;
  }
  for (const Switch& sw : whole.switches) {
    if (usable.find(sw.guid) == no_switch) left.nodes[sw.node].kind = NodeKind::Ca;
  }
  SwitchGraph graph(left);
  Routing routing = repair(graph, whole, baseline->routing, threads, baseline->loads(threads));
  return std::make_shared<const RoutedGraph>(RoutedGraph{std::move(graph), std::move(routing)});
}

}  // namespace osmlash
