#include "verify/injection.h"

namespace osmlash::verify {
namespace {

// LIDs within one word of a LidSet that are sent to alike. With an SL for each pair of switches,
// that makes one lookup for the pair.
struct Addressees {
  std::size_t kind;
  Lid lid;
  bool are_hosts;
  std::size_t word;
  std::uint64_t bits;
};

std::vector<Addressees> group_alike(const Lanes& lanes, std::span<const Destination> destinations) {
  std::vector<Addressees> groups;
  for (std::size_t at = 0; at < destinations.size(); ++at) {
    const Destination& to = destinations[at];
    const std::size_t kind = lanes.kind(*to.end, to.lid);
    auto group = std::ranges::find_if(
        groups, [&](const Addressees& one) { return one.word == at / 64 && one.kind == kind; });
    if (group == groups.end()) {
      group = groups.insert(group, {kind, to.lid, to.end->is_adapter(), at / 64, 0});
    }
    group->bits |= std::uint64_t{1} << at % 64;
  }
  return groups;
}

bool has_other_than(const Endpoint* self, const LidSet& lids, std::span<const Destination> block) {
  LidSet rest = lids;
  while (rest.any() && block[rest.first()].end == self) rest.erase(rest.first());
  return rest.any();
}

// A destination does not send to itself, so its own switch is looked at port by port.
void inject_at_home(const Lanes& lanes, Destination to, std::size_t position, Presence& present) {
  const SwitchId home = to.end->at;
  const std::size_t first = std::size_t{raw(home)} * lanes.row_count();
  for_each_in<Sl>(lanes.classes(), [&](Sl sl) {
    for (unsigned row = 0; row < lanes.row_count(); ++row) {
      present[raw(sl)][first + row].erase(position);
    }
  });
  for (const Endpoint& source : lanes.graph.endpoints_at(home)) {
    if (&source == to.end || !lanes.takes_part(source)) continue;
    SlSet classes = 0;
    for (const Lid from : source.lids()) {
      classes |= lanes.sent(from, source.is_adapter(), to.lid, to.end->is_adapter());
    }
    for_each_in<Sl>(classes & lanes.gate(source).passes, [&](Sl sl) {
      present[raw(sl)][first + lanes.row(home, source.switch_port)].insert(position);
    });
  }
}

}  // namespace

void inject(const Subnet& subnet, const RouteBlock& block, const LidsBySwitch& silent,
            Presence& present, Drops& drops) {
  const Lanes& lanes = subnet.lanes;
  const std::span<const Destination> destinations = block.destinations();
  for_each_in<Sl>(lanes.classes(), [&](Sl sl) {
    present[raw(sl)].assign(subnet.graph.switches.size() * lanes.row_count(), {});
  });
  const std::vector<Addressees> groups = group_alike(lanes, destinations);
  std::array<LidSet, sl_count> sent;
  std::size_t sent_by = SIZE_MAX;
  for (const Sender& sender : subnet.senders) {
    if (std::exchange(sent_by, sender.kind) != sender.kind) {
      for_each_in<Sl>(lanes.classes(), [&](Sl sl) { sent[raw(sl)] = {}; });
      const bool from_host = sender.end->is_adapter();
      for (const Addressees& to : groups) {
        for_each_in<Sl>(lanes.sent(sender.lid, from_host, to.lid, to.are_hosts),
                        [&](Sl sl) { sent[raw(sl)].words[to.word] |= to.bits; });
      }
    }
    for_each_in<Sl>(lanes.classes() & sender.gate.passes, [&](Sl sl) {
      present[raw(sl)][raw(sender.at) * lanes.row_count() + sender.row] |=
          sent[raw(sl)] - silent[sender.at];
    });
    for_each_in<Sl>(lanes.classes() & sender.gate.faults, [&](Sl sl) {
      if (has_other_than(sender.end, sent[raw(sl)] - silent[sender.at], destinations)) {
        drops.pass(lanes, *sender.end, bit_of(sl));
      }
    });
  }
  // It matters who sends there only if those packets can be dropped or can take a link.
  for (std::size_t at = 0; at < destinations.size(); ++at) {
    const SwitchId home = destinations[at].end->at;
    if (silent[home].contains(at) || !(lanes.lossy() || block.leaves_home(at))) continue;
    inject_at_home(lanes, destinations[at], at, present);
  }
}

}  // namespace osmlash::verify
