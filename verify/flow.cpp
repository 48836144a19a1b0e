#include "verify/flow.h"

#include "verify/multicast_flow.h"

namespace osmlash::verify {
namespace {

// Links out of a switch, by the VL that packets of one class and row get there.
class Exits {
 public:
  Exits(const Channels& channels, Sl sl, const Switch& from, LinkWord links)
      : channels_(channels), sl_(sl), from_(from), links_(links) {}

  VlSet vls(unsigned row) {
    if (std::exchange(row_, row) == row) return vls_;
    vls_ = 0;
    for_each_in<std::size_t>(links_.bits, [&](std::size_t bit) {
      const Vl vl = channels_.vl(sl_, links_.link(from_, bit), row);
      on_vl_[raw(vl)] = ((vls_ & bit_of(vl)) != 0 ? on_vl_[raw(vl)] : 0) | std::uint64_t{1} << bit;
      vls_ |= bit_of(vl);
    });
    return vls_;
  }
  // For one of the VLs that vls() returned last.
  LinkWord on(Vl vl) const { return {links_.index, on_vl_[raw(vl)]}; }

 private:
  const Channels& channels_;
  Sl sl_;
  const Switch& from_;
  LinkWord links_;
  unsigned row_ = UINT32_MAX;
  VlSet vls_ = 0;
  std::array<std::uint64_t, 16> on_vl_{};
};

std::uint64_t passable(const Channels& channels, Sl sl, unsigned row, LinkId first,
                       std::uint64_t bits) {
  for_each_in<std::uint32_t>(bits, [&](std::uint32_t n) {
    if (channels.vl(sl, LinkId{raw(first) + n}, row) == drop_vl) bits &= ~(std::uint64_t{1} << n);
  });
  return bits;
}

}  // namespace

void Flow::send(const RouteBlock& block, const LidsBySwitch& silent,
                DependencyGraph& dependencies) {
  inject(subnet_, block, silent, present_, drops);
  for_each_in<Sl>(lanes_.classes(), [&](Sl sl) {
    if (std::ranges::none_of(present_[raw(sl)], &LidSet::any)) return;
    spread(block, sl);
    for (const SwitchId sw : subnet_.order.switches()) {
      for (std::size_t word = 0; 64 * word < subnet_.graph.switches[sw].link_count; ++word) {
        take_turns(block, sl, sw, word, dependencies);
      }
    }
    if (lanes_.lossy()) deliver(block, sl);
  });
}

void Flow::spread(const RouteBlock& block, Sl sl) {
  const Channels& channels = subnet_.channels;
  const bool lossy = lanes_.lossy();
  const std::size_t rows = lanes_.row_count();
  LidSet* const present = present_[raw(sl)].data();
  // Where nothing is dropped, it does not matter through which row a LID was passed on.
  passed_on_.assign(subnet_.graph.switches.size() * (lossy ? rows : 1), {});
  subnet_.order.sweep([&](SwitchId sw) {
    bool moved = false;
    for (unsigned row = 0; row < rows; ++row) {
      LidSet fresh = present[raw(sw) * rows + row];
      while (!lossy && row + 1 < rows) fresh |= present[raw(sw) * rows + ++row];
      LidSet& done = passed_on_[lossy ? raw(sw) * rows + row : raw(sw)];
      if (!(fresh - done).any()) continue;
      done = fresh;
      moved = true;
      block.used_links().for_each_word(sw, [&](LinkId first, std::uint64_t bits) {
        scatter(fresh, &block.over(first), lossy ? passable(channels, sl, row, first, bits) : bits,
                present, &channels.entrances()[first]);
      });
    }
    return moved;
  });
}

// From every link into the switch, to one word of the links out of it.
void Flow::take_turns(const RouteBlock& block, Sl sl, SwitchId sw, std::size_t word,
                      DependencyGraph& dependencies) {
  const Channels& channels = subnet_.channels;
  const Switch& here = subnet_.graph.switches[sw];
  const LinkWord used{word, block.used_links().word(sw, word)};
  const LidSet* onward = &block.over(used.link(here, 0));
  Exits exits(channels, sl, here, used);
  for (const LinkId reverse : subnet_.graph.links_from(sw)) {
    const Link& back = subnet_.graph.links[reverse];
    if (!block.used_links().contains(back.to, back.reverse)) continue;
    const VlSet exit_vls = exits.vls(lanes_.row(sw, back.from_port));
    for (unsigned row = 0; row < lanes_.row_count(); ++row) {
      const Vl held = channels.vl(sl, back.reverse, row);
      const LidSet& routed = block.over(back.reverse);
      const LidSet& offered = present(sl, back.to, row);
      if ((vls_used & bit_of(held)) == 0) {
        if (!(routed & offered).any()) continue;
        if (held == drop_vl) drops.pass(lanes_, back.to, row, back.to_port, bit_of(sl));
        if (held != drop_vl) vls_used |= bit_of(held);
      }
      // On a tree, a few blocks show nearly all dependencies, and later ones read no LIDs here.
      for_each_in<Vl>(exit_vls & channels.wanted_after(held), [&](Vl wanted) {
        dependencies.add(reverse, held, wanted, exits.on(wanted), [&](std::uint64_t links) {
          return overlapping(routed, offered, onward, links);
        });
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
    const Link& in = graph.links[link];
    const LinkId onward = graph.link_at(in.to, out);
    for_each_in<Sl>(sls, [&](Sl sl) {
      const Vl held = channels.vl(sl, link, row);
      vls_used |= bit_of(held);
      if (onward == no_link) return;
      dependencies.add({link, held},
                       {onward, channels.vl(sl, onward, lanes_.row(in.to, in.to_port))});
    });
  });
}

}  // namespace osmlash::verify
