#include "routing/paths/paths.h"

#include <algorithm>

namespace osmlash {
namespace {

std::vector<Destination> destinations_of(const SwitchGraph& graph, Granularity granularity) {
  std::vector<Destination> destinations;
  for (const Endpoint& endpoint : graph.endpoints) {
    if (!endpoint.is_host()) continue;
    for (const Lid lid : endpoint.lids()) {
      const bool first = destinations.empty() || destinations.back().root != endpoint.at;
      if (first || granularity == Granularity::PerLid) destinations.push_back({endpoint.at, lid});
    }
  }
  return destinations;
}

Senders senders_of(const SwitchGraph& graph, Granularity granularity) {
  Senders senders;
  for (const Switch& sw : graph.switches) {
    const auto hosts = static_cast<std::int32_t>(sw.host_count);
    senders.push_back(granularity == Granularity::PerLid ? hosts : std::min(hosts, 1));
  }
  return senders;
}

}  // namespace

Lid first_host_lid(const SwitchGraph& graph, SwitchId sw) {
  const auto endpoints = graph.endpoints_at(sw);
  const auto host = std::ranges::find_if(endpoints, &Endpoint::is_host);
  return host == endpoints.end() ? Lid{0} : host->base_lid;
}

Paths::Paths(const Network& routed, Granularity first_granularity, ForwardingTables routes)
    : network(&routed),
      granularity(first_granularity),
      destinations(destinations_of(routed.graph, granularity)),
      forwarding(std::move(routes)),
      loads(routed, senders_of(routed.graph, granularity)) {
  for (const Endpoint& endpoint : routed.graph.endpoints) {
    for (const Lid lid : endpoint.lids()) forwarding.at(endpoint.at, lid) = endpoint.switch_port;
  }
}

void Paths::place(const Destination& destination, const SinkTree& tree) {
  loads.add(tree, destination.receivers);
  write_column(network->graph, tree, column(destination));
}

void Paths::change_granularity(Granularity next) {
  if (next == granularity) return;
  const SwitchGraph& graph = network->graph;
  granularity = next;
  destinations = destinations_of(graph, granularity);
  loads = LinkLoads(*network, senders_of(graph, granularity));
  TreeReader reader(graph);
  for (auto next_one = destinations.begin(); next_one != destinations.end();) {
    const Destination first = *next_one;
    std::int32_t receivers = 0;
    for (; next_one != destinations.end() && next_one->root == first.root; ++next_one) {
      copy_routes(first.root, first.lid, next_one->lid);
      receivers += next_one->receivers;
    }
    loads.add(reader.read(column(first), first.root), receivers);
  }
}

void Paths::copy_routes(SwitchId root, Lid from, Lid to) {
  if (from == to) return;
  const PortNumber own = forwarding.at(root, to);
  std::ranges::copy(forwarding.toward(from), forwarding.toward(to).begin());
  forwarding.at(root, to) = own;
}

double Paths::stretch() const {
  const SwitchGraph& graph = network->graph;
  const Senders hosts = senders_of(graph, Granularity::PerLid);
  Senders receivers(hosts.size());
  std::int64_t taken = granularity == Granularity::PerLid ? loads.hops() : 0;
  IdVector<SwitchId, std::int64_t> depth(hosts.size());
  TreeReader reader(graph);
  for (const Destination& destination : destinations) {
    const SwitchId root = destination.root;
    receivers[root] += granularity == Granularity::PerLid ? 1 : hosts[root];
    if (granularity == Granularity::PerLid) continue;
    const SinkTree& tree = reader.read(column(destination), root);
    depth[root] = 0;
    for (const SwitchId sw : tree.branches()) {
      depth[sw] = depth[tree.parent[sw]] + 1;
      taken += hosts[root] * depth[sw] * hosts[sw];
    }
  }
  std::int64_t shortest = 0;
  for (const SwitchId root : hosts.ids()) {
    const auto distance = network->distances.from(root);
    std::int32_t hops = 0;
    for (std::size_t sw = 0; sw < distance.size(); ++sw) {
      hops += distance[sw] == unreachable ? 0 : distance[sw] * hosts.data()[sw];
    }
    shortest += std::int64_t{receivers[root]} * hops;
  }
  return shortest == 0 ? 1 : static_cast<double>(taken) / static_cast<double>(shortest);
}

}  // namespace osmlash
