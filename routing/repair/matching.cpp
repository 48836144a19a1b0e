#include "routing/repair/matching.h"

#include <algorithm>

namespace osmlash {

Matching::Matching(const SwitchGraph& graph, const SwitchGraph& old_graph)
    : old_link(graph.links.size(), no_link) {
  for (const Switch& sw : graph.switches) old_switch.push_back(old_graph.find(sw.guid));
  same_switches =
      std::ranges::equal(graph.switches, old_graph.switches, {}, &Switch::guid, &Switch::guid);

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
}

}  // namespace osmlash
