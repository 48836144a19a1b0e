#include "verify/flow.h"

#include "verify/multicast_flow.h"

namespace osmlash::verify {
namespace {

// Links out of a switch, by the VL that packets of one class and row get there.
struct Exits {
  unsigned row = UINT32_MAX;
  VlSet vls = 0;
  std::array<std::uint64_t, 16> on_vl{};
};

Exits exits_among(LinkWord links, const Switch& from, const Channels& channels, Sl sl,
                  unsigned row) {
  Exits exits{row};
  for_each_in<std::size_t>(links.bits, [&](std::size_t bit) {
    const Vl vl = channels.vl(sl, links.link(from, bit), row);
    exits.vls |= bit_of(vl);
    exits.on_vl[raw(vl)] |= std::uint64_t{1} << bit;
  });
  return exits;
}

}  // namespace

void Flow::send(const RouteBlock& block, const LidsBySwitch& silent,
                DependencyGraph& dependencies) {
  inject(subnet_, block, silent, present_, drops);
  for_each_in<Sl>(lanes_.classes(), [&](Sl sl) {
    if (std::ranges::none_of(present_[raw(sl)], &LidSet::any)) return;
    spread(block, sl);
    for (const SwitchId sw : subnet_.graph.switches.ids()) {
      for (std::size_t word = 0; 64 * word < subnet_.graph.switches[sw].link_count; ++word) {
        take_turns(block, sl, sw, word, dependencies);
      }
    }
    if (lanes_.lossy()) deliver(block, sl);
  });
}

void Flow::spread(const RouteBlock& block, Sl sl) {
  const Channels& channels = subnet_.channels;
  IdVector<SwitchId, std::uint8_t> has_news(subnet_.graph.switches.size(), 1);
  subnet_.order.sweep([&](SwitchId sw) {
    if (std::exchange(has_news[sw], 0) == 0) return false;
    block.used_links().for_each_from(sw, [&](LinkId link) {
      LidSet passing;
      for (unsigned row = 0; row < lanes_.row_count(); ++row) {
        if (channels.vl(sl, link, row) != drop_vl) passing |= present(sl, sw, row);
      }
      const SwitchId next = subnet_.graph.links[link].to;
      LidSet& there = present(sl, next, channels.row_after(link));
      const LidSet fresh = (passing & block.over(link)) - there;
      if (!fresh.any()) return;
      there |= fresh;
      has_news[next] = 1;
    });
    return true;
  });
}

// From every link into the switch, to one word of the links out of it.
void Flow::take_turns(const RouteBlock& block, Sl sl, SwitchId sw, std::size_t word,
                      DependencyGraph& dependencies) {
  const Channels& channels = subnet_.channels;
  const Switch& here = subnet_.graph.switches[sw];
  const LinkWord used{word, block.used_links().word(sw, word)};
  const LidSet* onward = &block.over(used.link(here, 0));
  Exits exits;
  for (const LinkId reverse : subnet_.graph.links_from(sw)) {
    const Link& back = subnet_.graph.links[reverse];
    const LidSet& routed = block.over(back.reverse);
    if (!routed.any()) continue;
    for (unsigned row = 0; row < lanes_.row_count(); ++row) {
      const LidSet lids = routed & present(sl, back.to, row);
      if (!lids.any()) continue;
      const Vl held = channels.vl(sl, back.reverse, row);
      if (held == drop_vl) {
        drops.pass(lanes_, back.to, row, back.to_port, bit_of(sl));
        continue;
      }
      vls_used |= bit_of(held);
      const unsigned next_row = channels.row_after(back.reverse);
      if (exits.row != next_row) exits = exits_among(used, here, channels, sl, next_row);
      for_each_in<Vl>(exits.vls & channels.wanted_after(held), [&](Vl wanted) {
        dependencies.add(reverse, held, wanted, {word, exits.on_vl[raw(wanted)]},
                         [&](std::uint64_t links) { return overlapping(lids, onward, links); });
      });
    }
  }
}

void Flow::deliver(const RouteBlock& block, Sl sl) {
  for (std::size_t at = 0; at < block.destinations().size(); ++at) {
    const Endpoint& end = *block.destinations()[at].end;
    for (unsigned row = 0; row < lanes_.row_count(); ++row) {
      if (!present(sl, end.at, row).contains(at)) continue;
      drops.pass(lanes_, end.at, row, end.switch_port, bit_of(sl));
    }
  }
}

void Flow::send(const MulticastTree& tree, DependencyGraph& dependencies) {
  const SwitchGraph& graph = subnet_.graph;
  const Channels& channels = subnet_.channels;
  flow_multicast(lanes_, tree, drops, [&](LinkId link, unsigned row, SlSet sls, PortNumber out) {
    const LinkId onward = graph.link_at(graph.links[link].to, out);
    for_each_in<Sl>(sls, [&](Sl sl) {
      const Vl held = channels.vl(sl, link, row);
      vls_used |= bit_of(held);
      if (onward == no_link) return;
      dependencies.add({link, held}, {onward, channels.vl(sl, onward, channels.row_after(link))});
    });
  });
}

}  // namespace osmlash::verify
