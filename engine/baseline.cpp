#include "engine/baseline.h"

#include <algorithm>

#include "engine/remembered.h"
#include "routing/repair/repair.h"

namespace osmlash {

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

SharedBaseline extended(const SharedBaseline& baseline, const RoutedFabric& seen,
                        unsigned threads) {
  const Matching match(seen.graph, baseline->graph);
  if (match.adds_nothing()) return baseline;
  auto fabric = std::make_shared<const Fabric>(
      with_remembered(seen, *baseline->fabric, baseline->graph, match));
  SwitchGraph graph(*fabric);
  Routing routing = repair(graph, baseline->graph, baseline->routing, threads);
  return std::make_shared<const Baseline>(Baseline{{std::move(graph), std::move(routing)},
                                                   std::move(fabric),
                                                   baseline->origin,
                                                   baseline->added_hosts + match.new_hosts,
                                                   baseline->added_links + match.new_links});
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
  for (const Link& link : whole.links) {
    const Switch& from = whole.switches[link.from];
    const SwitchId sw = usable.find(from.guid);
    if (sw == no_switch || usable.link_at(sw, link.from_port) == no_link) {
      left.disconnect({from.node, link.from_port});
    }
  }
  for (const Switch& sw : whole.switches) {
    if (usable.find(sw.guid) == no_switch) left.nodes[sw.node].kind = NodeKind::Ca;
  }
  SwitchGraph graph(left);
  Routing routing = repair(graph, whole, baseline->routing, threads);
  return std::make_shared<const RoutedGraph>(RoutedGraph{std::move(graph), std::move(routing)});
}

}  // namespace osmlash
