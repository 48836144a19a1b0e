#include "verify/witnesses.h"

#include "verify/multicast_flow.h"
#include "verify/route_tree.h"

namespace osmlash::verify {
namespace {

// Looks for packets that hold one buffer while they want the next.
class WitnessSearch {
 public:
  WitnessSearch(const Lanes& lanes, RouteTree& tree, const LoopStep& held, const LoopStep& wanted)
      : lanes_(lanes),
        graph_(lanes.graph),
        tree_(tree),
        held_(held),
        wanted_vl_(wanted.vl),
        first_(graph_.links[held.link]),
        second_(graph_.links[wanted.link]) {}

  std::optional<LidPair> find_pair(bool hosts_only) {
    const ForwardingTables& forwarding = lanes_.tables.forwarding;
    for (const Endpoint& destination : graph_.endpoints) {
      if (!qualifies(destination, hosts_only)) continue;
      for (const Lid lid : destination.lids()) {
        if (forwarding.at(first_.from, lid) != first_.from_port ||
            forwarding.at(second_.from, lid) != second_.from_port) {
          continue;
        }
        tree_.follow(destination, lid);
        if (!tree_.delivers(first_.from)) continue;
        if (const auto source = find_source(destination, lid, hosts_only)) return {{*source, lid}};
      }
    }
    return std::nullopt;
  }

  std::optional<Lid> find_group() const {
    Drops ignored;
    for (const MulticastTree& tree : lanes_.tables.multicast) {
      if (tree.ports[first_.from].empty()) continue;
      bool found = false;
      flow_multicast(lanes_, tree, ignored,
                     [&](LinkId link, unsigned row, SlSet classes, PortNumber out) {
                       found |= link == held_.link && out == second_.from_port &&
                                (classes & making_the_turn(row)) != 0;
                     });
      if (found) return tree.mlid;
    }
    return std::nullopt;
  }

 private:
  bool qualifies(const Endpoint& end, bool hosts_only) const {
    return hosts_only ? end.is_adapter() : lanes_.takes_part(end);
  }

  // The SLs that get both VLs if they enter the first link through this row.
  SlSet making_the_turn(unsigned row) const {
    if (row >= row_count_of(lanes_.tables.sl2vl, first_.from)) return 0;
    const unsigned next_row = lanes_.row(first_.to, first_.to_port);
    const Sl2Vl here = lanes_.table(first_.from, row, first_.from_port);
    const Sl2Vl onward = lanes_.table(first_.to, next_row, second_.from_port);
    SlSet sls = 0;
    for (const Sl sl : IdRange<Sl>(0, sl_count)) {
      if (here[sl] == held_.vl && onward[sl] == wanted_vl_) sls |= bit_of(sl);
    }
    return sls;
  }

  // Goes up the tree from the first link, so nearer sources are tried first.
  std::optional<Lid> find_source(const Endpoint& destination, Lid lid, bool hosts_only) const {
    IdVector<SwitchId, SlSet> useful_out(graph_.switches.size());  // on leaving each switch
    const auto useful_in = [&](SwitchId sw, PortNumber in) -> SlSet {
      const unsigned row = lanes_.row(sw, in);
      if (sw == first_.from) return making_the_turn(row);
      return useful_out[sw] == 0 ? 0
                                 : useful_out[sw] & lanes_.gate(sw, row, tree_.hop(sw).port).passes;
    };
    const auto order = tree_.upstream_first();
    for (std::size_t i = order.size(); i-- > 0;) {
      const SwitchId sw = order[i];
      useful_out[sw] = useful_in(tree_.hop(sw).next, tree_.hop(sw).arrival_port);
      if (useful_out[sw] == 0 && sw != first_.from) continue;
      for (const Endpoint& source : graph_.endpoints_at(sw)) {
        if (!qualifies(source, hosts_only)) continue;
        const SlSet useful = useful_in(sw, source.switch_port) & lanes_.gate(source).passes;
        for (const Lid from : source.lids()) {
          if ((lanes_.sent(from, source.is_adapter(), lid, destination.is_adapter()) & useful) !=
              0) {
            return from;
          }
        }
      }
    }
    return std::nullopt;
  }

  const Lanes& lanes_;
  const SwitchGraph& graph_;
  RouteTree& tree_;
  const LoopStep& held_;
  Vl wanted_vl_;
  const Link& first_;
  const Link& second_;
};

}  // namespace

void find_witnesses(const Lanes& lanes, std::vector<LoopStep>& loop) {
  if (loop.empty()) return;
  const Wiring wiring(lanes.graph);
  RouteTree tree(lanes.graph, wiring, lanes.tables.forwarding);
  for (std::size_t i = 0; i < loop.size(); ++i) {
    LoopStep& step = loop[i];
    WitnessSearch search(lanes, tree, step, loop[(i + 1) % loop.size()]);
    step.pair = search.find_pair(true);
    if (!step.pair) step.pair = search.find_pair(false);
    if (!step.pair) step.mlid = search.find_group();
  }
}

}  // namespace osmlash::verify
