#include "routing/trees/default_routes.h"

namespace osmlash {

void write_default_routes(const FatTree& tree, const TreeOrder& order, SwitchId destination,
                          Column column) {
  const SwitchGraph& graph = *tree.graph;
  const std::uint8_t* hops = tree.hops.from(destination);
  // Neighbouring destinations, and neighbouring switches, start at different cables.
  constexpr std::uint32_t golden_ratio = 0x9e3779b9;
  for (const SwitchId sw : graph.switches.ids()) {
    if (sw == destination) continue;
    if (hops[raw(sw)] == UpDownHops::none) {
      const LinkId via = order.spanning.via[sw];
      if (via != no_link) column[raw(sw)] = graph.links[via].to_port;
      continue;
    }
    const auto steps = tree.onward(sw, destination);
    const std::uint32_t fraction = (raw(destination) + raw(sw)) * golden_ratio;
    std::size_t at = std::uint64_t{fraction} * steps.size() >> 32;
    while (hops[raw(steps[at].to)] >= hops[raw(sw)]) at = at + 1 == steps.size() ? 0 : at + 1;
    column[raw(sw)] = steps[at].port;
  }
  lead_on_from_root(tree, order, destination, column);
}

void lead_on_from_root(const FatTree& tree, const TreeOrder& order, SwitchId destination,
                       Column column) {
  const SwitchGraph& graph = *tree.graph;
  const SinkTree& spanning = order.spanning;
  const std::uint8_t* hops = tree.hops.from(destination);
  if (hops[raw(spanning.root)] != UpDownHops::none) return;
  std::vector<LinkId> way;
  for (SwitchId sw = destination; sw != spanning.root; sw = spanning.parent[sw]) {
    way.push_back(spanning.via[sw]);
  }
  bool needed = true;
  for (; !way.empty(); way.pop_back()) {
    const Link& link = graph.links[way.back()];
    PortNumber& entry = column[raw(link.from)];
    const auto goes_back = [&] {
      return order.position[graph.links[graph.link_at(link.from, entry)].to] <
             order.position[link.from];
    };
    needed = needed && (hops[raw(link.from)] == UpDownHops::none || goes_back());
    if (needed) entry = link.from_port;
  }
}

}  // namespace osmlash
