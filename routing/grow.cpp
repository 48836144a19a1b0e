#include "routing/grow.h"

#include <algorithm>
#include <utility>

#include "routing/repair/matching.h"
#include "routing/repair/repair.h"
#include "routing/trees/fat_tree.h"

namespace osmlash {
namespace {

struct GrownSenders {
  std::vector<SwitchId> old;
  std::vector<SwitchId> added;  // they have just got their first hosts
};

GrownSenders senders_in(const SwitchGraph& graph, const SwitchGraph& old_graph,
                        const Matching& match) {
  GrownSenders senders;
  for (const SwitchId sw : graph.switches.ids()) {
    const SwitchId old = match.old_switch[sw];
    if (old != no_switch && old_graph.switches[old].host_count > 0) {
      senders.old.push_back(sw);
    } else if (graph.switches[sw].host_count > 0) {
      senders.added.push_back(sw);
    }
  }
  return senders;
}

// The new senders follow `fresh` until they meet an old sender's route. Without it their entries
// become blank, to be chosen again by load.
void renew_senders(const SwitchGraph& graph, const GrownSenders& senders,
                   std::span<const PortNumber> fresh, std::span<PortNumber> column) {
  std::vector<bool> is_settled(column.size());
  for (const auto* group : {&senders.old, &senders.added}) {
    for (SwitchId sw : *group) {
      while (!is_settled[raw(sw)] && graph.link_at(sw, column[raw(sw)]) != no_link) {
        is_settled[raw(sw)] = true;
        if (group == &senders.added) column[raw(sw)] = fresh.empty() ? no_port : fresh[raw(sw)];
        if (const LinkId link = graph.link_at(sw, column[raw(sw)]); link != no_link)
          sw = graph.links[link].to;
      }
    }
  }
}

}  // namespace

Routing grow(const SwitchGraph& graph, const SwitchGraph& old_graph, const Routing& old,
             const RoutingRequest& request) {
  Routing routing = repair(graph, old_graph, old, request.threads);
  const Matching match(graph, old_graph);
  const GrownSenders senders = senders_in(graph, old_graph, match);
  if (match.new_hosts == 0 || (senders.added.empty() && !old.is_fat_tree)) return routing;

  const Network network(graph, request.threads);
  const bool is_tree = old.layering.scheme.count == 1 &&
                       FatTree::recognise(graph, network.distances, request.roots, request.threads);
  const ForwardingTables fresh = is_tree ? route(graph, request).forwarding : ForwardingTables();
  for (std::size_t i = 0; i < graph.endpoints.size(); ++i) {
    const Endpoint& end = graph.endpoints[i];
    if (!end.is_host()) continue;
    // Adopted tables have a rhythm of their own, which only the loads tell.
    const bool starts_afresh = is_tree && match.old_endpoint[i] == nullptr &&
                               (old.is_fat_tree || std::ranges::count(senders.added, end.at) > 0);
    for (const Lid lid : end.lids()) {
      const auto column = routing.forwarding.toward(lid);
      if (starts_afresh) {
        std::ranges::copy(fresh.toward(lid), column.begin());
      } else {
        renew_senders(graph, senders, is_tree ? fresh.toward(lid) : std::span<PortNumber>(),
                      column);
      }
    }
  }
  std::vector<std::uint32_t> added = std::exchange(routing.added_endpoints, {});
  routing = complete(network, routing);
  routing.is_fat_tree = old.is_fat_tree;
  routing.added_endpoints = std::move(added);
  return routing;
}

}  // namespace osmlash
