// The traffic is pushed down the tree of each LID as sets of SLs, and leaves its mark in a table of
// turns. That table is expanded once into waits between buffers, which are searched for a cycle.
#include "verify/checker.h"

#include "base/limits.h"
#include "verify/credit_loop.h"
#include "verify/describe.h"

namespace osmlash {

using namespace verify;

namespace {

void add_multicast(const Lanes& lanes, Flow& flow) {
  const SwitchGraph& graph = lanes.graph;
  const TurnVisitor mark = [&](LinkId id, unsigned row, SlSet classes, PortNumber out) {
    const Link& link = graph.links[id];
    const Switch& sw = graph.switches[link.to];
    const LinkId onward = sw.link_at[out];
    const unsigned out_index = onward == no_link ? sw.link_count : raw(onward) - sw.first_link;
    flow.turns.rows(link.to, raw(link.reverse) - sw.first_link, out_index)[row] |= classes;
  };
  for (const MulticastTree& tree : lanes.tables.multicast) {
    flow_multicast(lanes, tree, flow.drops, mark);
  }
}

// The turn table is freed on return, before the search needs its own memory.
Waits run_traffic(const Lanes& lanes, const Wiring& wiring, unsigned threads, Verdict& verdict) {
  Flow flow = flow_unicast(lanes, wiring, threads);
  if (lanes.traffic.with_multicast) add_multicast(lanes, flow);
  verdict.lost_pairs = flow.lost_pairs;
  verdict.lost_examples = flow.lost_examples;
  verdict.dropped_turns = flow.drops.by_port.size();
  for (const auto& [port, drop] : flow.drops.by_port) {
    if (verdict.drop_examples.size() == limits::max_examples) break;
    verdict.drop_examples.push_back(describe_drop(lanes, port, drop));
  }
  return list_waits(lanes, flow.turns);
}

}  // namespace

Verdict check(const Fabric& fabric, const SwitchGraph& graph, const Tables& tables,
              const Traffic& traffic, unsigned threads) {
  require_matching_shape(graph, tables);
  const Lanes lanes(fabric, graph, tables, traffic);
  const Wiring wiring(graph);
  Verdict verdict;
  Waits waits = run_traffic(lanes, wiring, threads, verdict);
  verdict.vls_used = waits.vls_used;
  verdict.loop = find_credit_loop(std::move(waits));
  find_witnesses(lanes, wiring, verdict.loop);
  return verdict;
}

}  // namespace osmlash
