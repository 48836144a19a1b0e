#include "routing/repair/matching.h"

#include <algorithm>
#include <map>
#include <utility>

namespace osmlash {
namespace {

// The switch that most cables of this one led to before, or no_switch. A cable to a host counts
// if the host kept its LID.
SwitchId find_predecessor(const SwitchGraph& graph, const SwitchGraph& old_graph, SwitchId sw,
                          const IdVector<SwitchId, SwitchId>& old_switch,
                          const std::map<Lid, const Endpoint*>& old_hosts) {
  std::map<SwitchId, unsigned> votes;
  unsigned voters = 0;
  for (const LinkId id : graph.links_from(sw)) {
    const Link& link = graph.links[id];
    if (old_switch[link.to] == no_switch) continue;
    ++voters;
    const LinkId old = old_graph.link_at(old_switch[link.to], link.to_port);
    if (old != no_link && old_graph.links[old].to_port == link.from_port) {
      ++votes[old_graph.links[old].to];
    }
  }
  for (const Endpoint& end : graph.endpoints_at(sw)) {
    const auto old = old_hosts.find(end.base_lid);
    if (old == old_hosts.end()) continue;
    ++voters;
    if (old->second->switch_port == end.switch_port) ++votes[old->second->at];
  }
  for (const auto& [candidate, count] : votes) {
    if (2 * count > voters) return candidate;
  }
  return no_switch;
}

void match_replacements(const SwitchGraph& graph, const SwitchGraph& old_graph,
                        IdVector<SwitchId, SwitchId>& old_switch) {
  IdVector<SwitchId, std::uint8_t> taken(old_graph.switches.size());
  for (const SwitchId old : old_switch) {
    if (old != no_switch) taken[old] = 1;
  }
  std::map<Lid, const Endpoint*> old_hosts;
  for (const Endpoint& end : old_graph.endpoints) {
    if (end.is_host() && taken[end.at] == 0) old_hosts[end.base_lid] = &end;
  }
  for (bool found = true; std::exchange(found, false);) {
    for (const SwitchId sw : old_switch.ids()) {
      if (old_switch[sw] != no_switch) continue;
      const SwitchId old = find_predecessor(graph, old_graph, sw, old_switch, old_hosts);
      if (old == no_switch || std::exchange(taken[old], 1) != 0) continue;
      old_switch[sw] = old;
      found = true;
    }
  }
}

bool is_alike(const Endpoint& old, const Endpoint& end) {
  return old.switch_port == end.switch_port && old.lid_count == end.lid_count &&
         old.is_host() == end.is_host();
}

}  // namespace

Matching::Matching(const SwitchGraph& graph, const SwitchGraph& old_graph)
    : old_link(graph.links.size(), no_link) {
  same_switches =
      std::ranges::equal(graph.switches, old_graph.switches, {}, &Switch::guid, &Switch::guid);
  for (const SwitchId sw : graph.switches.ids()) {
    old_switch.push_back(same_switches ? sw : old_graph.find(graph.switches[sw].guid));
  }
  unknown_guids = static_cast<std::size_t>(std::ranges::count(old_switch, no_switch));
  if (unknown_guids > 0) match_replacements(graph, old_graph, old_switch);

  for (const LinkId id : graph.links.ids()) {
    const Link& link = graph.links[id];
    if (old_switch[link.from] == no_switch) continue;
    const LinkId old_id = old_graph.link_at(old_switch[link.from], link.from_port);
    if (old_id == no_link) continue;
    const Link& old = old_graph.links[old_id];
    if (old.to == old_switch[link.to] && old.to_port == link.to_port) old_link[id] = old_id;
  }
  new_links = static_cast<std::size_t>(std::ranges::count(old_link, no_link));
  lost_links = old_graph.links.size() - (graph.links.size() - new_links);
  match_endpoints(graph, old_graph);
}

void Matching::match_endpoints(const SwitchGraph& graph, const SwitchGraph& old_graph) {
  old_endpoint.reserve(graph.endpoints.size());
  for (const SwitchId sw : graph.switches.ids()) {
    std::span<const Endpoint> old;
    if (old_switch[sw] != no_switch) old = old_graph.endpoints_at(old_switch[sw]);
    for (const Endpoint& end : graph.endpoints_at(sw)) {
      while (!old.empty() && old.front().switch_port < end.switch_port) old = old.subspan(1);
      const bool is_known = !old.empty() && is_alike(old.front(), end);
      old_endpoint.push_back(is_known ? old.data() : nullptr);
      new_endpoints += is_known ? 0 : 1;
      new_hosts += !is_known && end.is_host() ? 1 : 0;
    }
  }
}

}  // namespace osmlash
