#include "verify/metrics.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/parallel.h"
#include "verify/bandwidth.h"
#include "verify/route_tree.h"
#include "verify/sl2vl_rows.h"

namespace osmlash {

using namespace verify;

namespace {

// Hosts on one switch whose packets get the same SLs and VLs.
struct HostGroup {
  SwitchId at;
  unsigned row;
  Lid lid;  // of one of them
  std::uint32_t size;
};

std::vector<HostGroup> group_hosts(const SwitchGraph& graph, const Tables& tables) {
  std::vector<HostGroup> groups;
  std::map<std::tuple<SwitchId, unsigned, std::size_t>, std::size_t> positions;
  for (const Endpoint& host : graph.endpoints) {
    if (!host.is_host()) continue;
    const unsigned row = row_of(tables.sl2vl, host.at, host.switch_port);
    const auto [found, added] =
        positions.try_emplace({host.at, row, tables.path_sls.group(host.base_lid)}, groups.size());
    if (added) groups.push_back({host.at, row, host.base_lid, 0});
    ++groups[found->second].size;
  }
  return groups;
}

// Counts the pairs toward one LID after another, on one thread. It visits only the switches that
// carry such pairs: in a tree, few besides the leaves. Two meters share no cache line.
class alignas(128) Meter {
 public:
  Meter(const SwitchGraph& graph, const Tables& tables, std::span<const HostGroup> groups)
      : graph_(graph), tables_(tables), groups_(groups), stops_(graph.switches.size()) {
    counts.load.resize(graph.links.size());
    counts.pairs_by_hops.resize(graph.switches.size());
    for (auto& pairs : passing_) pairs.resize(graph.switches.size());
  }

  void count_pairs_toward(SwitchId root) {
    const auto distance = distances_from(graph_, root);
    for (const Endpoint& host : graph_.endpoints_at(root)) {
      if (!host.is_host()) continue;
      for (const Lid lid : host.lids()) {
        if (tables_.forwarding.at(root, lid) != host.switch_port) continue;
        start_flows(host, lid, distance);
        carry_flows(root);
      }
    }
  }

  Metrics counts;  // only its lists are filled
  std::uint64_t fewest_hops = 0;

 private:
  // A switch on the way to the current LID.
  struct Stop {
    Lid toward{};  // for another LID, the rest is out of date
    std::uint16_t hops = unreachable;
    LinkId link{};
    PortNumber out{};
    SlSet sls = 0;  // on which pairs are passing
  };

  // Follows the route up to the first switch that is already known. One that is met twice on the
  // same walk is still marked unreachable, so a forwarding loop ends there.
  std::uint16_t hops_from(SwitchId sw, Lid lid) {
    const std::size_t known = downstream_first_.size();
    for (; stops_[sw].toward != lid; sw = graph_.links[stops_[sw].link].to) {
      const PortNumber out = tables_.forwarding.at(sw, lid);
      stops_[sw] = {lid, unreachable, graph_.link_at(sw, out), out};
      if (stops_[sw].link == no_link) break;
      downstream_first_.push_back(sw);
    }
    std::uint16_t hops = stops_[sw].hops;
    if (hops == unreachable) downstream_first_.resize(known);
    const auto walked = std::span(downstream_first_).subspan(known);
    std::ranges::reverse(walked);
    for (const SwitchId passed : walked) stops_[passed].hops = ++hops;
    return hops;
  }

  Sl path_sl(Lid source, Lid destination) const {
    return static_cast<Sl>(raw(tables_.path_sls.at(source, destination)) % sl_count);
  }

  void start_flows(const Endpoint& destination, Lid lid,
                   const IdVector<SwitchId, std::uint16_t>& distance) {
    stops_[destination.at] = {lid, 0};
    for (const HostGroup& group : groups_) {
      const std::uint16_t hops = hops_from(group.at, lid);
      if (hops == unreachable) continue;
      const Sl sl = path_sl(group.lid, lid);
      counts.pairs_by_sl[raw(sl)] += group.size;
      counts.pairs_by_hops[hops] += group.size;
      fewest_hops += std::uint64_t{group.size} * distance[group.at];
      if (hops > 0) enter(group.at, group.row, sl, group.size);
    }
    // A host does not send to itself.
    --counts.pairs_by_hops[0];
    --counts.pairs_by_sl[raw(path_sl(destination.base_lid, lid))];
  }

  void enter(SwitchId sw, unsigned row, Sl sl, std::uint32_t pairs) {
    counts.hops_by_vl[raw(table_of(tables_.sl2vl, sw, row, stops_[sw].out)[sl])] += pairs;
    stops_[sw].sls |= bit_of(sl);
    passing_[raw(sl)][sw] += pairs;
  }

  void carry_flows(SwitchId root) {
    for (; !downstream_first_.empty(); downstream_first_.pop_back()) {
      const SwitchId sw = downstream_first_.back();
      const Stop& stop = stops_[sw];
      const Link& link = graph_.links[stop.link];
      for_each_in<Sl>(stop.sls, [&](Sl sl) {
        const std::uint32_t pairs = std::exchange(passing_[raw(sl)][sw], 0);
        counts.load[stop.link] += pairs;
        if (link.to == root) return;
        enter(link.to, row_of(tables_.sl2vl, link.to, link.to_port), sl, pairs);
      });
    }
  }

  const SwitchGraph& graph_;
  const Tables& tables_;
  std::span<const HostGroup> groups_;
  IdVector<SwitchId, Stop> stops_;
  std::vector<SwitchId> downstream_first_;  // each after the one that it forwards to
  std::array<IdVector<SwitchId, std::uint32_t>, sl_count> passing_;  // pairs, by SL
};

template <class Counts>
void add_to(Counts& sums, const Counts& part) {
  std::ranges::transform(sums, part, sums.begin(), std::plus{});
}

Metrics summarize(std::span<const Meter> meters) {
  Metrics metrics = meters.front().counts;
  std::uint64_t fewest_hops = meters.front().fewest_hops;
  for (const Meter& meter : meters.subspan(1)) {
    add_to(metrics.load, meter.counts.load);
    add_to(metrics.pairs_by_hops, meter.counts.pairs_by_hops);
    add_to(metrics.pairs_by_sl, meter.counts.pairs_by_sl);
    add_to(metrics.hops_by_vl, meter.counts.hops_by_vl);
    fewest_hops += meter.fewest_hops;
  }
  auto& histogram = metrics.pairs_by_hops;
  while (!histogram.empty() && histogram.back() == 0) histogram.pop_back();
  std::uint64_t hops = 0;
  for (unsigned length = 0; length < histogram.size(); ++length) {
    metrics.pairs += histogram[length];
    hops += length * histogram[length];
    metrics.max_hops = length;
  }
  if (hops == 0) return metrics;
  const auto ratio = [](std::uint64_t a, std::uint64_t b) {
    return static_cast<double>(a) / static_cast<double>(b);
  };
  metrics.max_load = std::ranges::max(metrics.load);
  metrics.even_load = ratio(fewest_hops, metrics.load.size());
  metrics.mean_hops = ratio(hops, metrics.pairs);
  metrics.stretch = ratio(hops, fewest_hops);
  return metrics;
}

}  // namespace

Metrics measure(const SwitchGraph& graph, const Tables& tables, unsigned threads) {
  require_matching_shape(graph, tables);
  const std::vector<HostGroup> groups = group_hosts(graph, tables);
  std::vector<Meter> meters(std::max(threads, 1U), Meter(graph, tables, groups));
  share_tasks(graph.switches.size(), meters.size(), [&](std::size_t thread, std::size_t task) {
    const auto root = static_cast<SwitchId>(task);
    if (graph.switches[root].host_count > 0) meters[thread].count_pairs_toward(root);
  });
  Metrics metrics = summarize(meters);
  const FlowRate paired = measure_pairings(graph, tables.forwarding, threads);
  metrics.bandwidth = paired.share;
  metrics.bandwidth_gbps = paired.gbps;
  return metrics;
}

}  // namespace osmlash
