#include "verify/metrics.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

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

class Meter {
 public:
  Meter(const SwitchGraph& graph, const Tables& tables) : graph_(graph), tables_(tables) {
    metrics_.load.resize(graph.links.size());
    metrics_.pairs_by_hops.resize(graph.switches.size());
  }

  Metrics run() {
    for (const SwitchId sw : graph_.switches.ids()) {
      if (graph_.switches[sw].host_count == 0) continue;
      const auto distance = distances_from(graph_, sw);
      for (const Endpoint& host : graph_.endpoints_at(sw)) {
        if (!host.is_host()) continue;
        for (const Lid lid : host.lids()) {
          tree_.follow(host, lid);
          if (!tree_.delivers(sw)) continue;
          count_lengths(sw, distance);
          start_flows(host, lid);
          carry_flows(sw);
        }
      }
    }
    summarize();
    return std::move(metrics_);
  }

 private:
  // The pairs that pass a switch, by SL.
  struct Passing {
    SlSet sls = 0;
    std::array<std::uint32_t, sl_count> pairs{};
  };

  void count_lengths(SwitchId root, const IdVector<SwitchId, std::uint16_t>& distance) {
    depth_[root] = 0;
    metrics_.pairs_by_hops[0] += graph_.switches[root].host_count - 1;
    const auto order = tree_.upstream_first();
    for (std::size_t i = order.size(); i-- > 0;) {
      const SwitchId sw = order[i];
      const std::uint64_t hosts = graph_.switches[sw].host_count;
      depth_[sw] = depth_[tree_.hop(sw).next] + 1;
      metrics_.pairs_by_hops[depth_[sw]] += hosts;
      fewest_hops_ += hosts * distance[sw];
    }
  }

  Sl path_sl(Lid source, Lid destination) const {
    return static_cast<Sl>(raw(tables_.path_sls.at(source, destination)) % sl_count);
  }

  void start_flows(const Endpoint& destination, Lid lid) {
    for (const HostGroup& group : groups_) {
      if (!tree_.delivers(group.at)) continue;
      const Sl sl = path_sl(group.lid, lid);
      metrics_.pairs_by_sl[raw(sl)] += group.size;
      if (group.at != destination.at) enter(group.at, group.row, sl, group.size);
    }
    --metrics_.pairs_by_sl[raw(path_sl(destination.base_lid, lid))];
  }

  void enter(SwitchId sw, unsigned row, Sl sl, std::uint32_t pairs) {
    metrics_.hops_by_vl[raw(table_of(tables_.sl2vl, sw, row, tree_.hop(sw).port)[sl])] += pairs;
    flows_[sw].sls |= bit_of(sl);
    flows_[sw].pairs[raw(sl)] += pairs;
  }

  void carry_flows(SwitchId root) {
    for (const SwitchId sw : tree_.upstream_first()) {
      const Hop& hop = tree_.hop(sw);
      for_each_in<Sl>(std::exchange(flows_[sw].sls, 0), [&](Sl sl) {
        const std::uint32_t pairs = std::exchange(flows_[sw].pairs[raw(sl)], 0);
        metrics_.load[tree_.link(sw)] += pairs;
        if (hop.next == root) return;
        enter(hop.next, row_of(tables_.sl2vl, hop.next, hop.arrival_port), sl, pairs);
      });
    }
  }

  void summarize() {
    auto& histogram = metrics_.pairs_by_hops;
    while (!histogram.empty() && histogram.back() == 0) histogram.pop_back();
    std::uint64_t hops = 0;
    for (unsigned length = 0; length < histogram.size(); ++length) {
      metrics_.pairs += histogram[length];
      hops += length * histogram[length];
      metrics_.max_hops = length;
    }
    if (hops == 0) return;
    const auto ratio = [](std::uint64_t a, std::uint64_t b) {
      return static_cast<double>(a) / static_cast<double>(b);
    };
    metrics_.max_load = std::ranges::max(metrics_.load);
    metrics_.even_load = ratio(fewest_hops_, graph_.links.size());
    metrics_.mean_hops = ratio(hops, metrics_.pairs);
    metrics_.stretch = ratio(hops, fewest_hops_);
  }

  const SwitchGraph& graph_;
  const Tables& tables_;
  const Wiring wiring_{graph_};
  RouteTree tree_{graph_, wiring_, tables_.forwarding};
  const std::vector<HostGroup> groups_ = group_hosts(graph_, tables_);
  IdVector<SwitchId, std::uint32_t> depth_ = decltype(depth_)(graph_.switches.size());
  IdVector<SwitchId, Passing> flows_ = decltype(flows_)(graph_.switches.size());
  std::uint64_t fewest_hops_ = 0;
  Metrics metrics_;
};

}  // namespace

Metrics measure(const SwitchGraph& graph, const Tables& tables) {
  require_matching_shape(graph, tables);
  Metrics metrics = Meter(graph, tables).run();
  metrics.bandwidth = measure_bandwidth(graph, tables.forwarding);
  return metrics;
}

}  // namespace osmlash
