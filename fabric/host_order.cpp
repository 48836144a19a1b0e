#include "fabric/host_order.h"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <unordered_map>

namespace osmlash {
namespace {

constexpr std::size_t most_adapters_in_server = 16;

bool is_default_name(const Node& node) {
  const std::string_view server = server_of(node);
  const std::string_view host = server.substr(0, server.find('.'));
  return host.empty() || host == "localhost" || host == "(none)" || host == "Mellanox" ||
         host == "QLogic" || node.name.find("Mellanox Technologies") != std::string::npos;
}

std::vector<Endpoint> named_hosts(const Fabric& fabric, const SwitchGraph& graph) {
  const OwnNames names(fabric);
  std::vector<Endpoint> hosts;
  hosts.reserve(graph.host_count);
  std::ranges::copy_if(graph.endpoints, std::back_inserter(hosts), [&](const Endpoint& end) {
    return end.is_host() && names.has(end.port.node);
  });
  sort_by_name(fabric, hosts);
  return hosts;
}

// Breadth first from a switch with hosts, port by port, which keeps the leaves of a pod together.
std::vector<SwitchId> switches_by_place(const Fabric& fabric, const SwitchGraph& graph) {
  std::vector<SwitchId> starts;
  for (const SwitchId sw : graph.switches.ids()) {
    if (graph.switches[sw].host_count > 0) starts.push_back(sw);
  }
  const auto name = [&](SwitchId sw) { return fabric.nodes[graph.switches[sw].node].name.c_str(); };
  std::ranges::stable_sort(
      starts, [&](SwitchId a, SwitchId b) { return strverscmp(name(a), name(b)) < 0; });
  std::vector<SwitchId> order;
  std::vector<bool> seen(graph.switches.size());
  const auto visit = [&](SwitchId sw) {
    if (!seen[raw(sw)]) order.push_back(sw);
    seen[raw(sw)] = true;
  };
  std::size_t next = 0;
  for (const SwitchId start : starts) {
    for (visit(start); next < order.size(); ++next) {
      for (const LinkId link : graph.links_from(order[next])) visit(graph.links[link].to);
    }
  }
  return order;
}

// Named hosts have the odd places. The others take the even places between them.
class HostPlaces {
 public:
  explicit HostPlaces(const std::vector<Endpoint>& named) {
    for (std::size_t rank = 0; rank < named.size(); ++rank) {
      of_named_[named[rank].base_lid] = 2 * rank + 1;
    }
  }

  void add_switch(std::span<const Endpoint> ends) {
    std::vector<Placed> hosts;
    std::vector<std::size_t> named;
    for (const Endpoint& end : ends) {
      if (!end.is_host()) continue;
      const auto found = of_named_.find(end.base_lid);
      hosts.emplace_back(found == of_named_.end() ? 0 : found->second, &end);
      if (found != of_named_.end()) named.push_back(found->second);
    }
    // Some racks are cabled from the highest port down.
    if (!named.empty() && named.front() > named.back()) std::ranges::reverse(hosts);
    std::size_t gap = named.empty() ? last_gap_ : std::min(named.front(), named.back()) - 1;
    for (const auto& [place, end] : hosts) {
      if (place != 0) gap = place + 1;
      placed_.emplace_back(place != 0 ? place : gap, end);
    }
    if (!named.empty()) last_gap_ = std::ranges::max(named) + 1;
  }

  std::vector<Endpoint> in_order() && {
    std::ranges::stable_sort(placed_, {}, &Placed::first);
    std::vector<Endpoint> hosts;
    hosts.reserve(placed_.size());
    for (const auto& [place, end] : placed_) hosts.push_back(*end);
    return hosts;
  }

 private:
  using Placed = std::pair<std::size_t, const Endpoint*>;

  std::unordered_map<Lid, std::size_t> of_named_;
  std::vector<Placed> placed_;
  std::size_t last_gap_ = 0;
};

}  // namespace

OwnNames::OwnNames(const Fabric& fabric) : has_(fabric.nodes.size()) {
  std::unordered_map<std::string_view, std::size_t> uses;
  uses.reserve(fabric.nodes.size());
  std::size_t host_count = 0;
  for (const Node& node : fabric.nodes) {
    if (!node.is_host()) continue;
    ++uses[node.name];
    ++host_count;
  }
  for (const NodeId id : fabric.nodes.ids()) {
    const Node& node = fabric.nodes[id];
    if (!node.is_host() || is_default_name(node)) continue;
    // The adapters of one server share a description only if it names no device.
    const std::size_t count = uses[node.name];
    has_[raw(id)] = count == 1 || (server_of(node) == node.name &&
                                   count <= std::min(most_adapters_in_server, host_count / 2));
  }
}

void sort_by_name(const Fabric& fabric, std::span<Endpoint> hosts) {
  std::ranges::stable_sort(hosts, [&](const Endpoint& a, const Endpoint& b) {
    const int order =
        strverscmp(fabric.nodes[a.port.node].name.c_str(), fabric.nodes[b.port.node].name.c_str());
    return order != 0 ? order < 0 : fabric.port(a.port).guid < fabric.port(b.port).guid;
  });
}

std::vector<Endpoint> hosts_by_name(const Fabric& fabric, const SwitchGraph& graph) {
  std::vector<Endpoint> named = named_hosts(fabric, graph);
  if (named.size() == graph.host_count) return named;
  HostPlaces places(named);
  for (const SwitchId sw : switches_by_place(fabric, graph)) {
    places.add_switch(graph.endpoints_at(sw));
  }
  return std::move(places).in_order();
}

std::vector<std::vector<Endpoint>> named_servers(const Fabric& fabric, const SwitchGraph& graph) {
  std::vector<std::vector<Endpoint>> servers;
  std::unordered_map<std::string_view, std::size_t> index_of;
  for (const Endpoint& host : named_hosts(fabric, graph)) {
    const auto [known, added] =
        index_of.emplace(server_of(fabric.nodes[host.port.node]), servers.size());
    if (added) servers.emplace_back();
    servers[known->second].push_back(host);
  }
  return servers;
}

}  // namespace osmlash
