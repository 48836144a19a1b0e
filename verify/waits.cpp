#include <algorithm>
#include <bitset>

#include "verify/credit_loop.h"

namespace osmlash::verify {
namespace {

std::uint16_t vls_of(Sl2Vl table, SlSet classes) {
  unsigned vls = 0;
  for_each_in<Sl>(classes, [&](Sl sl) { vls |= 1U << raw(table[sl]); });
  return static_cast<std::uint16_t>(vls);
}

// For each link, the VLs that a packet can get there if it came from another switch. No loop goes
// through any other, which rules out the lane on which packets enter the fabric.
IdVector<LinkId, std::uint16_t> transit_vls(const Lanes& lanes) {
  const SwitchGraph& graph = lanes.graph;
  const SlSet classes = lanes.classes_of(UINT16_MAX);
  IdVector<LinkId, std::uint16_t> vls(graph.links.size());
  for (const SwitchId sw : graph.switches.ids()) {
    std::bitset<256> done;
    for (const LinkId in : graph.links_from(sw)) {
      const unsigned row = lanes.row(sw, graph.links[in].from_port);
      if (done[row]) continue;
      done[row] = true;
      for (const LinkId out : graph.links_from(sw)) {
        vls[out] |= vls_of(lanes.table(sw, row, graph.links[out].from_port), classes);
      }
    }
  }
  return vls;
}

class WaitLister {
 public:
  WaitLister(const Lanes& lanes, const TurnTable& turns)
      : lanes_(lanes), graph_(lanes.graph), turns_(turns), transit_vls_(transit_vls(lanes)) {}

  Waits run() {
    unsigned vls = 1;
    for (const std::uint16_t on_link : transit_vls_) vls |= on_link & ~(1U << raw(drop_vl));
    waits_.vl_bits = std::bit_width(std::bit_width(vls) - 1U);
    waits_.buffer_count = graph_.links.size() << waits_.vl_bits;
    for (const SwitchId sw : graph_.switches.ids()) {
      gather_feeds(sw);
      for (unsigned out = 0; out < graph_.switches[sw].link_count; ++out) list_toward(sw, out);
    }
    return std::move(waits_);
  }

 private:
  // Packets that come over one link, having entered it through one row.
  struct Feed {
    std::uint32_t first_buffer;
    unsigned position;  // among the turn table's entries for one out-link
    unsigned row_here;
    SlSet classes;  // those on a VL that a loop could go through
    Sl2Vl table;
  };

  void gather_feeds(SwitchId sw) {
    const Switch& here = graph_.switches[sw];
    feeds_.clear();
    if (here.link_count == 0) return;
    arriving_.assign(std::size_t{here.link_count} * lanes_.row_count(), 0);
    for (unsigned out = 0; out <= here.link_count; ++out) {
      const SlSet* taken = turns_.rows(sw, 0, out);
      for (std::size_t i = 0; i < arriving_.size(); ++i) arriving_[i] |= taken[i];
    }
    for (unsigned position = 0; position < arriving_.size(); ++position) {
      if (arriving_[position] == 0) continue;
      const Link& back = graph_.links[LinkId{here.first_link + position / lanes_.row_count()}];
      const Sl2Vl table = lanes_.table(back.to, position % lanes_.row_count(), back.to_port);
      waits_.vls_used |= vls_of(table, arriving_[position]);
      SlSet classes = 0;
      for_each_in<Sl>(arriving_[position], [&](Sl sl) {
        if ((transit_vls_[back.reverse] >> raw(table[sl]) & 1U) != 0) classes |= bit_of(sl);
      });
      if (classes == 0) continue;
      feeds_.push_back({raw(back.reverse) << waits_.vl_bits, position,
                        lanes_.row(sw, back.from_port), classes, table});
    }
  }

  void list_toward(SwitchId sw, unsigned out_index) {
    const LinkId out{graph_.switches[sw].first_link + out_index};
    const PortNumber port = graph_.links[out].from_port;
    const SlSet* taken = turns_.rows(sw, 0, out_index);
    unsigned wanted_vls = 0;
    for (const Feed& feed : feeds_) {
      const SlSet classes = taken[feed.position] & feed.classes;
      if (classes == 0) continue;
      const Sl2Vl onward = lanes_.table(sw, feed.row_here, port);
      for_each_in<Sl>(classes & lanes_.gate(sw, feed.row_here, port).passes, [&](Sl sl) {
        const std::uint32_t buffer = feed.first_buffer + raw(feed.table[sl]);
        auto& held = held_for_[raw(onward[sl])];
        if (held.empty() || held.back() != buffer) held.push_back(buffer);
        wanted_vls |= 1U << raw(onward[sl]);
      });
    }
    for_each_in<std::uint32_t>(wanted_vls, [&](std::uint32_t vl) {
      for (const std::uint32_t held : held_for_[vl]) {
        waits_.wanted_and_held.emplace_back((raw(out) << waits_.vl_bits) + vl, held);
      }
      held_for_[vl].clear();
    });
  }

  const Lanes& lanes_;
  const SwitchGraph& graph_;
  const TurnTable& turns_;
  const IdVector<LinkId, std::uint16_t> transit_vls_;
  std::vector<SlSet> arriving_;
  std::vector<Feed> feeds_;
  std::array<std::vector<std::uint32_t>, 16> held_for_;  // by the VL wanted on one out-link
  Waits waits_;
};

}  // namespace

Waits list_waits(const Lanes& lanes, const TurnTable& turns) {
  return WaitLister(lanes, turns).run();
}

}  // namespace osmlash::verify
