#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <optional>
#include <utility>

#include "base/limits.h"
#include "base/parallel.h"
#include "verify/flow.h"

namespace osmlash::verify {
namespace {

// Stands for all LIDs on one switch that send alike.
struct Sender {
  std::uint32_t entrance;  // switch * rows + row
  Lid lid;
  SlSet passes;
  bool is_host;
};

// What all threads share.
struct Sources {
  explicit Sources(const Lanes& lanes) {
    const SwitchGraph& graph = lanes.graph;
    boost::disjoint_sets_with_storage<> islands(graph.switches.size());
    for (const Link& link : graph.links) {
      if (link.from < link.to) islands.union_set<std::size_t>(raw(link.from), raw(link.to));
    }
    for (const SwitchId sw : graph.switches.ids()) {
      island_of.push_back(islands.find_set(std::size_t{raw(sw)}));
    }
    for (const Endpoint& end : graph.endpoints) {
      if (lanes.takes_part(end)) add(lanes, end);
    }
  }

  void add(const Lanes& lanes, const Endpoint& end) {
    const Gate gate = lanes.gate(end);
    if (gate.faults != 0) faulty.push_back(&end);
    const PathSls& sls = lanes.tables.path_sls;
    for (const Lid lid : end.lids()) {
      const Sender sender{raw(end.at) * lanes.row_count() + lanes.row(end.at, end.switch_port), lid,
                          gate.passes, end.is_adapter()};
      const auto kind = [&](const Sender& s) {
        return std::tuple(s.entrance, sls.group(s.lid), s.passes, s.is_host);
      };
      if (senders.empty() || kind(senders.back()) != kind(sender)) senders.push_back(sender);
    }
  }

  std::vector<Sender> senders;
  std::vector<const Endpoint*> faulty;  // hosts whose own port drops some SL
  IdVector<SwitchId, std::size_t> island_of;
};

class UnicastFlow {
 public:
  UnicastFlow(const Lanes& lanes, const Wiring& wiring, const Sources& sources, Flow& flow)
      : lanes_(lanes),
        sources_(sources),
        flow_(flow),
        tree_(lanes.graph, wiring, lanes.tables.forwarding),
        injected_(lanes.graph.switches.size() * lanes.row_count()) {}

  void send_to(const Endpoint& destination) {
    for (const Lid lid : destination.lids()) {
      tree_.follow(destination, lid);
      if (!tree_.all_deliver()) count_lost(destination, lid);
      if (!tree_.delivers(destination.at)) continue;
      inject(destination, lid);
      // A constant row count lets the compiler unroll the innermost loop.
      if (lanes_.lossy() || lanes_.row_count() > 3) {
        carry<true>(lanes_.row_count());
      } else if (lanes_.row_count() == 1) {
        carry<false>(std::integral_constant<unsigned, 1>{});
      } else if (lanes_.row_count() == 2) {
        carry<false>(std::integral_constant<unsigned, 2>{});
      } else {
        carry<false>(std::integral_constant<unsigned, 3>{});
      }
      if (lanes_.lossy()) leave(destination, lid);
    }
  }

 private:
  SlSet sent(const Endpoint& source, const Endpoint& destination, Lid lid) const {
    SlSet classes = 0;
    if (&source == &destination || !lanes_.takes_part(source)) return classes;
    for (const Lid from : source.lids()) {
      classes |= lanes_.sent(from, source.is_adapter(), lid, destination.is_adapter());
    }
    return classes;
  }

  void count_lost(const Endpoint& destination, Lid lid) {
    for (const SwitchId sw : lanes_.graph.switches.ids()) {
      if (tree_.delivers(sw) || sources_.island_of[sw] != sources_.island_of[destination.at]) {
        continue;
      }
      const Switch& lost = lanes_.graph.switches[sw];
      flow_.lost_pairs += lanes_.traffic.with_switches ? lost.endpoint_count : lost.adapter_count;
      if (sw == destination.at) --flow_.lost_pairs;
      for (const Endpoint& source : lanes_.graph.endpoints_at(sw)) {
        if (flow_.lost_examples.size() == limits::max_examples) break;
        if (&source == &destination || !lanes_.takes_part(source)) continue;
        flow_.lost_examples.push_back({source.base_lid, lid});
      }
    }
  }

  void inject(const Endpoint& destination, Lid lid) {
    const std::pair kind(lanes_.tables.path_sls.group(lid), destination.is_adapter());
    if (injected_for_ != kind) {
      injected_for_ = kind;
      std::ranges::fill(injected_, 0);
      for (const Sender& sender : sources_.senders) {
        const SlSet classes =
            lanes_.sent(sender.lid, sender.is_host, lid, destination.is_adapter());
        injected_[sender.entrance] |= classes & sender.passes;
      }
    }
    present_ = injected_;
    // The destination does not send to itself, so leave() looks at its switch port by port.
    std::fill_n(&present_[std::size_t{raw(destination.at)} * lanes_.row_count()],
                lanes_.row_count(), 0);
    for (const Endpoint* source : sources_.faulty) {
      if (!tree_.delivers(source->at)) continue;
      flow_.drops.pass(lanes_, *source, sent(*source, destination, lid));
    }
  }

  template <bool lossy, class Count>
  void carry(Count row_count) {
    for (const SwitchId sw : tree_.upstream_first()) {
      const Hop hop = tree_.hop(sw);
      const SlSet* here = &present_[std::size_t{raw(sw)} * row_count];
      SlSet* turn = flow_.turns.rows(hop.next, hop.reverse_index, tree_.hop(hop.next).link_index);
      SlSet carried = 0;
      for (unsigned row = 0; row < row_count; ++row) {
        const SlSet classes =
            lossy ? flow_.drops.pass(lanes_, sw, row, hop.port, here[row]) : here[row];
        turn[row] |= classes;
        carried |= classes;
      }
      const unsigned next_row = row_count == 1 ? 0 : lanes_.row(hop.next, hop.arrival_port);
      present_[std::size_t{raw(hop.next)} * row_count + next_row] |= carried;
    }
  }

  void leave(const Endpoint& destination, Lid lid) {
    const SwitchId sw = destination.at;
    const PortNumber out = destination.switch_port;
    for (unsigned row = 0; row < lanes_.row_count(); ++row) {
      flow_.drops.pass(lanes_, sw, row, out, present_[raw(sw) * lanes_.row_count() + row]);
    }
    for (const Endpoint& source : lanes_.graph.endpoints_at(sw)) {
      flow_.drops.pass(lanes_, sw, lanes_.row(sw, source.switch_port), out,
                       sent(source, destination, lid) & lanes_.gate(source).passes);
    }
  }

  const Lanes& lanes_;
  const Sources& sources_;
  Flow& flow_;
  RouteTree tree_;
  // Classes by switch and row: those that start there, and those together with all that arrive.
  std::vector<SlSet> injected_;
  std::vector<SlSet> present_;
  std::optional<std::pair<std::size_t, bool>> injected_for_;
};

void merge(Flow& all, const Flow& later) {
  all.turns.merge(later.turns);
  for (const auto& [port, drop] : later.drops.by_port) {
    all.drops.by_port[port].classes |= drop.classes;
    all.drops.by_port[port].vls |= drop.vls;
  }
  all.lost_pairs += later.lost_pairs;
  for (const LidPair pair : later.lost_examples) {
    if (all.lost_examples.size() < limits::max_examples) all.lost_examples.push_back(pair);
  }
}

}  // namespace

Flow flow_unicast(const Lanes& lanes, const Wiring& wiring, unsigned threads) {
  const SwitchGraph& graph = lanes.graph;
  const Sources sources(lanes);
  Flow all(lanes);
  const std::size_t worthwhile =
      std::min(graph.switches.size() * graph.lid_limit / limits::min_entries_per_check_thread,
               limits::max_check_scratch_bytes / (all.turns.bytes() + 1));
  const std::size_t shares = std::max<std::size_t>(1, std::min<std::size_t>(threads, worthwhile));

  std::vector<std::optional<Flow>> others(shares - 1);
  run_in_parallel(shares, [&](std::size_t share) {
    UnicastFlow flow(lanes, wiring, sources, share == 0 ? all : others[share - 1].emplace(lanes));
    const std::size_t count = graph.endpoints.size();
    for (std::size_t i = count * share / shares; i < count * (share + 1) / shares; ++i) {
      if (lanes.takes_part(graph.endpoints[i])) flow.send_to(graph.endpoints[i]);
    }
  });
  for (const auto& other : others) {
    if (other) merge(all, *other);
  }
  return all;
}

}  // namespace osmlash::verify
