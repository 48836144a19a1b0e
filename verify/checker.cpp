// Block by block of LIDs: finds the switches that deliver, and lets their traffic flow. Then
// searches the channel dependency graph for a cycle.
#include "verify/checker.h"

#include "base/limits.h"
#include "verify/credit_loop.h"
#include "verify/describe.h"
#include "verify/witnesses.h"
#include "verify/workers.h"

namespace osmlash {

using namespace verify;

namespace {

struct Losses {
  std::uint64_t pairs = 0;
  std::vector<LidPair> examples;
};

void name_lost_pairs(const Subnet& subnet, SwitchId sw, Destination to, Losses& losses) {
  for (const Endpoint& source : subnet.graph.endpoints_at(sw)) {
    if (losses.examples.size() == limits::max_examples) return;
    if (&source == to.end || !subnet.lanes.takes_part(source)) continue;
    losses.examples.push_back({source.base_lid, to.lid});
  }
}

Losses count_losses(const Subnet& subnet, std::span<const Destination> block,
                    const LidsBySwitch& undelivered) {
  Losses losses;
  if (std::ranges::none_of(undelivered, &LidSet::any)) return losses;
  LidsBySwitch of_island(undelivered.size());
  for (std::size_t at = 0; at < block.size(); ++at) {
    of_island[subnet.order.island_of(block[at].end->at)].insert(at);
  }
  LidSet lost;
  for (const SwitchId id : undelivered.ids()) {
    const Switch& sw = subnet.graph.switches[id];
    const unsigned senders =
        subnet.lanes.traffic.with_switches ? sw.endpoint_count : sw.adapter_count;
    const LidSet here = undelivered[id] & of_island[subnet.order.island_of(id)];
    losses.pairs += here.size() * senders;
    if (senders > 0) lost |= here;
  }
  for (std::size_t at = 0; at < block.size(); ++at) {
    const SwitchId home = block[at].end->at;
    if (undelivered[home].contains(at)) --losses.pairs;  // it does not send to itself
    if (!lost.contains(at) || losses.examples.size() == limits::max_examples) continue;
    for (const SwitchId sw : undelivered.ids()) {
      if (undelivered[sw].contains(at) &&
          subnet.order.island_of(sw) == subnet.order.island_of(home)) {
        name_lost_pairs(subnet, sw, block[at], losses);
      }
    }
  }
  return losses;
}

// The workers' memory is freed on return, before the search needs its own.
Verdict run_traffic(const Subnet& subnet, std::span<const MulticastTree> multicast,
                    std::span<const Destination> destinations, unsigned threads,
                    DependencyGraph& dependencies) {
  std::vector<Losses> losses(block_count(destinations));
  Workers workers(subnet, threads);
  workers.follow(multicast, destinations, dependencies, [&](Worker& worker, std::size_t number) {
    const LidsBySwitch undelivered = worker.block.undelivered();
    losses[number] = count_losses(subnet, worker.block.destinations(), undelivered);
    worker.flow.send(worker.block, undelivered, dependencies);
  });

  Verdict verdict;
  for (const Losses& in_block : losses) {
    verdict.lost_pairs += in_block.pairs;
    for (const LidPair pair : in_block.examples) {
      if (verdict.lost_examples.size() < limits::max_examples)
        verdict.lost_examples.push_back(pair);
    }
  }
  Drops drops;
  workers.for_each_flow([&](const Flow& flow) {
    verdict.vls_used |= flow.vls_used;
    drops.merge(flow.drops);
  });
  verdict.dropped_turns = drops.by_port.size();
  for (const auto& [port, drop] : drops.by_port) {
    if (verdict.drop_examples.size() == limits::max_examples) break;
    verdict.drop_examples.push_back(describe_drop(subnet.lanes, port, drop));
  }
  return verdict;
}

// `proved` are the dependencies of all other traffic.
Verdict judge(const Subnet& subnet, std::span<const MulticastTree> multicast,
              std::span<const Destination> destinations, std::span<const std::uint64_t> proved,
              unsigned threads) {
  DependencyGraph dependencies(subnet.graph, subnet.channels, proved);
  Verdict verdict = run_traffic(subnet, multicast, destinations, threads, dependencies);
  verdict.loop = find_credit_loop(dependencies, proved);
  if (verdict.sound()) {
    verdict.proof = std::make_shared<const Proof>(
        Proof{subnet.lanes.traffic, std::move(dependencies).bits(), subnet.channels.all_wanted()});
  }
  return verdict;
}

// Cables between switches may be gone, and nothing else differs.
bool is_same_or_cut(const Fabric& now, const Fabric& before) {
  return std::ranges::equal(now.nodes, before.nodes, [&](const Node& node, const Node& old) {
    if (node.kind != old.kind || node.guid != old.guid || node.ports.size() != old.ports.size())
      return false;
    for (const PortNumber number : node.ports.ids()) {
      const Port& was = old.ports[number];
      const bool may_be_cut = node.is_switch() && number != PortNumber{0} &&
                              (!was.peer || before.nodes[was.peer->node].is_switch());
      if (node.ports[number] != was && (node.ports[number].peer || !may_be_cut)) return false;
    }
    return true;
  });
}

// Follows only the LIDs and trees that have changed, or that took a cable that is gone.
std::optional<Verdict> judge_changes(const RoutedFabric& routed, const RoutedFabric& earlier,
                                     const Proof& proof, unsigned threads) {
  const Tables& tables = routed.tables;
  if (!is_same_or_cut(routed.fabric, earlier.fabric) || tables.sl2vl != earlier.tables.sl2vl ||
      tables.path_sls != earlier.tables.path_sls)
    return std::nullopt;
  const Subnet subnet(routed.fabric, routed.graph, tables, proof.traffic);
  if (subnet.channels.all_wanted() != proof.wanted_after ||
      link_words(routed.graph) != link_words(earlier.graph))
    return std::nullopt;
  std::vector<Link> gone;
  std::ranges::copy_if(earlier.graph.links, std::back_inserter(gone), [&](const Link& link) {
    return routed.graph.link_at(link.from, link.from_port) == no_link;
  });
  std::vector<Destination> changed;
  std::ranges::copy_if(subnet.destinations, std::back_inserter(changed), [&](Destination to) {
    return !tables.forwarding.agrees_on(to.lid, earlier.tables.forwarding) ||
           std::ranges::any_of(gone, [&](const Link& link) {
             return tables.forwarding.at(link.from, to.lid) == link.from_port;
           });
  });
  const bool same_trees = gone.empty() && tables.multicast == earlier.tables.multicast;
  return judge(subnet, std::span(tables.multicast).first(same_trees ? 0 : tables.multicast.size()),
               changed, on_remaining_links(proof.dependencies, earlier.graph, routed.graph),
               threads);
}

}  // namespace

Verdict check(const Fabric& fabric, const SwitchGraph& graph, const Tables& tables,
              const Traffic& traffic, unsigned threads) {
  const Subnet subnet(fabric, graph, tables, traffic);
  Verdict verdict = judge(subnet, tables.multicast, subnet.destinations, {}, threads);
  find_witnesses(subnet.lanes, verdict.loop);
  return verdict;
}

Verdict check_again(const RoutedFabric& routed, const Traffic& traffic, const RoutedFabric& earlier,
                    const Verdict& earlier_verdict, unsigned threads) {
  const Proof* proof = earlier_verdict.proof.get();
  if (proof != nullptr && proof->traffic == traffic) {
    // A loop may run through dependencies that are gone.
    if (auto verdict = judge_changes(routed, earlier, *proof, threads);
        verdict && verdict->sound()) {
      verdict->vls_used |= earlier_verdict.vls_used;
      return std::move(*verdict);
    }
  }
  return check(routed.fabric, routed.graph, routed.tables, traffic, threads);
}

}  // namespace osmlash
