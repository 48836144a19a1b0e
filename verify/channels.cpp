#include "verify/channels.h"

#include <bitset>

namespace osmlash::verify {

Channels::Channels(const Lanes& lanes) : row_count_(lanes.row_count()) {
  const SwitchGraph& graph = lanes.graph;
  IdVector<SwitchId, std::bitset<256>> transit_rows(graph.switches.size());
  entrances_.reserve(graph.links.size());
  for (const Link& link : graph.links) {
    const unsigned row = lanes.row(link.to, link.to_port);
    entrances_.push_back(raw(link.to) * lanes.row_count() + row);
    transit_rows[link.to][row] = true;
  }
  VlSet wanted_by_any = 0;
  for_each_in<Sl>(lanes.classes(), [&](Sl sl) {
    std::vector<Vl>& vls = vls_[raw(sl)];
    vls.assign(graph.links.size() * row_count_, drop_vl);
    VlSet used = 0;
    VlSet wanted = 0;
    for (const LinkId id : graph.links.ids()) {
      const Link& link = graph.links[id];
      for (unsigned row = 0; row < row_count_of(lanes.tables.sl2vl, link.from); ++row) {
        if ((lanes.gate(link.from, row, link.from_port).passes & bit_of(sl)) == 0) continue;
        const Vl vl = lanes.table(link.from, row, link.from_port)[sl];
        vls[raw(id) * row_count_ + row] = vl;
        used |= bit_of(vl);
        if (transit_rows[link.from][row]) wanted |= bit_of(vl);
      }
    }
    for_each_in<Vl>(used, [&](Vl vl) { wanted_after_[raw(vl)] |= wanted; });
    wanted_by_any |= wanted;
  });
  for_each_in<Vl>(static_cast<VlSet>(~wanted_by_any), [&](Vl vl) { wanted_after_[raw(vl)] = 0; });
}

}  // namespace osmlash::verify
