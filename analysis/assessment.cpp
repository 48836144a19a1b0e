#include "analysis/assessment.h"

#include <algorithm>
#include <set>

#include "analysis/cabling.h"
#include "analysis/trace.h"
#include "base/progress.h"
#include "fabric/host_order.h"

namespace osmlash {
namespace {

std::vector<PortRef> find_unaddressed(const Fabric& fabric, const SwitchGraph& graph) {
  std::set<PortRef> ends;
  for (const Switch& sw : graph.switches) {
    ends.insert({sw.node, PortNumber{0}});
    for (const Port& port : fabric.nodes[sw.node].ports) {
      if (port.peer && !fabric.nodes[port.peer->node].is_switch()) ends.insert(*port.peer);
    }
  }
  for (const Endpoint& end : graph.endpoints) ends.erase(end.port);
  return {ends.begin(), ends.end()};
}

template <class Counts>
std::size_t count_used(const Counts& counts) {
  return counts.size() - static_cast<std::size_t>(std::ranges::count(counts, 0U));
}

SwitchGraph without_hosts(SwitchGraph graph, std::span<const PortRef> hosts) {
  const std::set<PortRef> idle(hosts.begin(), hosts.end());
  for (Endpoint& end : graph.endpoints) {
    if (!end.is_host() || !idle.contains(end.port)) continue;
    end.computes = false;
    --graph.switches[end.at].host_count;
    --graph.host_count;
  }
  return graph;
}

}  // namespace

Assessment::Assessment(const Fabric& cabling, const SwitchGraph& switches, const Tables& routing,
                       unsigned threads, const Workload& workload)
    : fabric(cabling),
      graph(switches),
      tables(routing),
      labels(fabric, graph),
      slow_cables(find_slow_cables(fabric, graph)),
      miscabling(check_cabling(fabric, graph)),
      islands(find_islands(graph)),
      cut_off_pairs(count_cut_off_pairs(islands)),
      unaddressed(find_unaddressed(fabric, graph)),
      warnings(cabling_warnings(fabric, graph, labels)) {
  // Each of these reaches only the one at the other end of its cable.
  const std::size_t direct = count_back_to_back(fabric);
  host_count = graph.host_count + direct;
  if (direct > 0) cut_off_pairs += direct * (direct - 2 + 2 * graph.host_count);
  measure_traffic(workload, threads);
}

void Assessment::measure_traffic(const Workload& workload, unsigned threads) {
  const Progress progress("Measuring the traffic");
  const SwitchGraph busy = without_hosts(graph, workload.idle_hosts);
  metrics = measure(busy, tables, threads);
  const JobGroups everyone{hosts_by_name(fabric, busy)};
  collectives = measure_collectives(busy, tables.forwarding, {&everyone, 1}, threads);
  if (workload.jobs != nullptr) {
    jobs = measure_jobs(*workload.jobs, fabric, busy, tables.forwarding, threads);
  }
  if (jobs && !jobs->each.empty()) {
    completion = jobs->completion;
  } else {
    const Demand demand = whole_fabric_demand(busy, everyone.front());
    completion = measure_completion(busy, tables.forwarding, demand, {.threads = threads}).overall;
  }
}

Assessment::Assessment(const RoutingDumps& dumps, Clients clients, unsigned threads,
                       const Workload& workload)
    : Assessment(dumps.fabric, dumps.graph, dumps.tables, threads, workload) {
  path_sls_known = dumps.has_path_sls;
  has_unjudged_routes = dumps.adaptive_switches > 0 || dumps.has_private_tables;
  not_checked = dumps.not_checked;
  run_checks(clients != Clients::PathSl, dumps.has_multicast, threads);
  only_spines_unrouted = loses_only_spine_routes();
}

Assessment::Assessment(const Plan& made, unsigned threads, const Workload& workload)
    : Assessment(made.fabric, made.graph, made.tables, threads, workload) {
  plan = &made;
  run_checks(made.layer_count == 1, true, threads);
}

// Traffic that is part of sound traffic is sound, so the widest goes first. A plan comes with a
// proof for the widest, and for every SL if it promises that.
void Assessment::run_checks(bool sl0_required, bool has_multicast, unsigned threads) {
  const Progress progress("Looking for credit loops");
  const auto judge = [&](const Traffic& traffic, bool implied) {
    return implied ? Verdict{} : check(fabric, graph, tables, traffic, threads);
  };
  const Traffic hosts{.with_replies = false, .with_switches = false, .with_multicast = false};
  Traffic unasked = hosts;
  unasked.on_path_sl = false;
  unasked.unasked_sls = 1;

  std::optional<Verdict> multicast;
  if (has_multicast) multicast = judge({}, plan != nullptr);
  const Verdict replies = judge({.with_multicast = false}, multicast && multicast->sound());
  checks = {
      {"path_sl", "Hosts on the path's SL", "traffic between hosts", judge(hosts, replies.sound())},
      {"sl0", "Hosts on SL 0 (UCX, NCCL)", "clients on SL 0",
       judge(unasked, plan != nullptr && sl0_required), sl0_required},
      {"replies", "Path's SL, with replies and switches",
       "traffic that includes replies and switches", replies},
      {"multicast", "Path's SL, with those and multicast", "traffic that includes multicast",
       multicast}};
}

bool Assessment::loses_only_spine_routes() const {
  bool any_lost = false;
  for (const TrafficCheck& one : checks) {
    if (!one.verdict) continue;
    if (one.has_loop() || one.verdict->dropped_turns > 0) return false;
    any_lost = any_lost || one.verdict->lost_pairs > 0;
  }
  return any_lost && host_count > 0 && cut_off_pairs == 0 && unaddressed.empty() &&
         lacks_only_spine_routes(graph, tables.forwarding);
}

bool Assessment::sound() const {
  return host_count > 0 && cut_off_pairs == 0 && unaddressed.empty() &&
         std::ranges::all_of(checks, [](const TrafficCheck& one) {
           return !one.required || !one.verdict || one.verdict->sound();
         });
}

bool Assessment::speeds_known() const {
  return std::ranges::count(graph.links, 0U, &Link::mbps) == 0 &&
         std::ranges::none_of(graph.endpoints,
                              [](const Endpoint& end) { return end.is_host() && end.mbps == 0; });
}

const TrafficCheck* Assessment::first_with_loop() const {
  const auto found = std::ranges::find_if(checks, &TrafficCheck::has_loop);
  return found == checks.end() ? nullptr : &*found;
}

std::size_t Assessment::vls_used() const { return count_used(metrics.hops_by_vl); }
std::size_t Assessment::sls_used() const { return count_used(metrics.pairs_by_sl); }

}  // namespace osmlash
