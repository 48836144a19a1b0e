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
  std::size_t sl_group;
  std::uint32_t size;
};

std::vector<HostGroup> group_hosts(const SwitchGraph& graph, const Tables& tables) {
  std::vector<HostGroup> groups;
  std::map<std::tuple<SwitchId, unsigned, std::size_t>, std::size_t> positions;
  for (const Endpoint& host : graph.endpoints) {
    if (!host.is_host()) continue;
    const unsigned row = row_of(tables.sl2vl, host.at, host.switch_port);
    const std::size_t sl_group = tables.path_sls.group(host.base_lid);
    const auto [found, added] = positions.try_emplace({host.at, row, sl_group}, groups.size());
    if (added) groups.push_back({host.at, row, sl_group, 0});
    ++groups[found->second].size;
  }
  return groups;
}

// Counts the pairs toward one block of LIDs after another, on one thread. It visits only the
// switches that carry such pairs: in a tree, few besides the leaves. Each switch is dealt with for
// a whole block while its links are in the cache. Two meters share no cache line.
class alignas(128) Meter {
 public:
  Meter(const SwitchGraph& graph, const Wiring& wiring, const Tables& tables,
        std::span<const HostGroup> groups)
      : graph_(graph),
        wiring_(wiring),
        tables_(tables),
        groups_(groups),
        stops_(graph.switches.size() * block_size) {
    counts.load.resize(graph.links.size());
    counts.pairs_by_hops.resize(graph.switches.size());
  }

  void count_pairs_toward(SwitchId root) {
    std::vector<Target> targets;
    for (const Endpoint& host : graph_.endpoints_at(root)) {
      if (!host.is_host()) continue;
      for (const Lid lid : host.lids()) {
        if (tables_.forwarding.at(root, lid) != host.switch_port) continue;
        const std::size_t row = tables_.path_sls.group(lid) * tables_.path_sls.group_count;
        targets.push_back(
            {lid, tables_.forwarding.toward(lid).data(), &tables_.path_sls.by_groups[row]});
        // A host does not send to itself.
        --counts.pairs_by_hops[0];
        --counts.pairs_by_sl[raw(tables_.path_sls.at(host.base_lid, lid)) % sl_count];
      }
    }
    const auto distance = distances_from(graph_, root);
    for (std::span<const Target> rest = targets; !rest.empty();) {
      const auto block = rest.first(std::min<std::size_t>(rest.size(), block_size));
      for (unsigned i = 0; i < block.size(); ++i) stops_[slot_of(root, i)] = {block[i].lid, 0};
      for (const HostGroup& group : groups_) start_flows(group, block, distance[group.at]);
      carry_flows();
      rest = rest.subspan(block.size());
    }
  }

  Metrics counts;  // only its lists are filled
  std::uint64_t fewest_hops = 0;

 private:
  static constexpr unsigned block_size = 16;
  using Slot = std::uint32_t;  // a switch and a place in the block

  struct Target {
    Lid lid;
    const PortNumber* ports;  // by switch
    const Sl* sls;            // by the group of the source
  };
  // A switch on the way to a LID.
  struct Stop {
    Lid toward{};  // for another LID, the rest is out of date
    std::uint16_t hops = unreachable;
    SlSet sls = 0;  // on which pairs are passing
    Hop hop = {};
  };

  static Slot slot_of(SwitchId sw, unsigned place) { return raw(sw) * block_size + place; }
  static SwitchId switch_of(Slot slot) { return SwitchId{slot / block_size}; }

  // Follows the route up to the first switch that is already known. One that is met twice on the
  // same walk is still marked unreachable, so a forwarding loop ends there.
  const Stop& follow(SwitchId start, const Target& target, unsigned place) {
    const std::size_t known = downstream_first_.size();
    SwitchId sw = start;
    while (stops_[slot_of(sw, place)].toward != target.lid) {
      const Hop hop = wiring_.hop(sw, target.ports[raw(sw)]);
      stops_[slot_of(sw, place)] = {target.lid, unreachable, 0, hop};
      if (raw(hop.next) == graph_.switches.size()) break;
      downstream_first_.push_back(slot_of(sw, place));
      sw = hop.next;
    }
    std::uint16_t hops = stops_[slot_of(sw, place)].hops;
    if (hops == unreachable) downstream_first_.resize(known);
    const auto walked = std::span(downstream_first_).subspan(known);
    if (walked.size() > 1) std::ranges::reverse(walked);
    for (const Slot passed : walked) stops_[passed].hops = ++hops;
    return stops_[slot_of(start, place)];
  }

  void start_flows(HostGroup group, std::span<const Target> block, std::uint64_t distance) {
    for (unsigned place = 0; place < block.size(); ++place) {
      const std::uint16_t hops = follow(group.at, block[place], place).hops;
      if (hops == unreachable) continue;
      const auto sl = static_cast<Sl>(raw(block[place].sls[group.sl_group]) % sl_count);
      counts.pairs_by_sl[raw(sl)] += group.size;
      counts.pairs_by_hops[hops] += group.size;
      fewest_hops += group.size * distance;
      if (hops > 0) enter(slot_of(group.at, place), group.row, sl, group.size);
    }
  }

  void enter(Slot slot, unsigned row, Sl sl, std::uint32_t pairs) {
    Stop& stop = stops_[slot];
    counts.hops_by_vl[raw(table_of(tables_.sl2vl, switch_of(slot), row, stop.hop.port)[sl])] +=
        pairs;
    stop.sls |= bit_of(sl);
    std::vector<std::uint32_t>& passing = passing_[raw(sl)];
    if (passing.empty()) passing.resize(stops_.size());
    passing[slot] += pairs;
  }

  void carry_flows() {
    for (std::size_t i = downstream_first_.size(); i-- > 0;) {
      const Slot slot = downstream_first_[i];
      const Stop stop = stops_[slot];
      const LinkId link{graph_.switches[switch_of(slot)].first_link + stop.hop.link_index};
      const unsigned row = row_of(tables_.sl2vl, stop.hop.next, stop.hop.arrival_port);
      for_each_in<Sl>(stop.sls, [&](Sl sl) {
        const std::uint32_t pairs = std::exchange(passing_[raw(sl)][slot], 0);
        counts.load[link] += pairs;
        if (stop.hops > 1) enter(slot_of(stop.hop.next, slot % block_size), row, sl, pairs);
      });
    }
    downstream_first_.clear();
  }

  const SwitchGraph& graph_;
  const Wiring& wiring_;
  const Tables& tables_;
  std::span<const HostGroup> groups_;
  std::vector<Stop> stops_;
  std::vector<Slot> downstream_first_;  // each after the one that it forwards to
  std::array<std::vector<std::uint32_t>, sl_count> passing_;  // pairs, by SL and slot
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

Metrics measure_paths(const SwitchGraph& graph, const Tables& tables, unsigned threads) {
  require_matching_shape(graph, tables);
  const std::vector<HostGroup> groups = group_hosts(graph, tables);
  const Wiring wiring(graph);
  std::vector<Meter> meters(std::max(threads, 1U), Meter(graph, wiring, tables, groups));
  share_tasks(graph.switches.size(), meters.size(), [&](std::size_t thread, std::size_t task) {
    const auto root = static_cast<SwitchId>(task);
    if (graph.switches[root].host_count > 0) meters[thread].count_pairs_toward(root);
  });
  return summarize(meters);
}

Metrics measure(const SwitchGraph& graph, const Tables& tables, unsigned threads) {
  Metrics metrics = measure_paths(graph, tables, threads);
  const FlowRate paired = measure_pairings(graph, tables.forwarding, threads);
  metrics.bandwidth = paired.share;
  metrics.bandwidth_gbps = paired.gbps;
  return metrics;
}

}  // namespace osmlash
