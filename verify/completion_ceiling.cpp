// Upper bounds on a job's speed, from what must cross each of some cuts of the cabling.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "fabric/components.h"
#include "fabric/levels.h"
#include "verify/completion_wires.h"

namespace osmlash {
namespace verify {
namespace {

// Pods of pods, and no further.
constexpr unsigned most_cut_levels = 4;

bool is_all_to_all(const RankGroup& group) {
  return group.pattern == Collective::Flood || group.pattern == Collective::Pairwise;
}

// Whether each flow of a job's groups lasts as long as the job does.
bool has_lasting_flows(Groups groups) {
  const RankGroup& first = *groups.front();
  const auto is_alike = [&](const RankGroup* group) { return group->size() == first.size(); };
  if (is_all_to_all(first) || first.pattern == Collective::Storage) return false;
  return first.pattern == Collective::Pipeline || std::ranges::all_of(groups, is_alike);
}

// Each endpoint lies in one part of each partition: its own, its switch, and then its pod at each
// level, which is all that the links up to that level join. A part has two cuts, out and in.
class Cuts {
 public:
  explicit Cuts(const Wires& wires) : wires_(wires) {
    const SwitchGraph& graph = wires.graph;
    for (EndpointIndex i = 0; i < graph.endpoints.size(); ++i) {
      rates.insert(rates.end(), 2, wires.rate(wires.from(i)));
    }
    const auto level = levels_above_hosts(graph);
    Components<SwitchId> pods(graph.switches.size());
    add_partition(pods);
    for (unsigned top = 0; top < most_cut_levels; ++top) {
      bool grew = false;
      for (const Link& link : graph.links) {
        if (std::max(level[link.from], level[link.to]) > top && top + 1 < most_cut_levels) continue;
        if (pods.join(link.from, link.to)) grew = true;
      }
      if (grew) add_partition(pods);
    }
  }

  // Adds the messages of all the group's steps to the cuts that they cross.
  void count(const RankGroup& group, SparseSums& messages) {
    std::vector<std::uint32_t> cuts(group.size());
    std::ranges::transform(group.ranks, cuts.begin(), [](EndpointIndex i) { return 2 * i; });
    count_between(group, cuts, messages);
    for (const auto& cut_of : partitions_) {
      std::ranges::transform(group.ranks, cuts.begin(),
                             [&](EndpointIndex i) { return cut_of[wires_.graph.endpoints[i].at]; });
      count_between(group, cuts, messages);
    }
  }

  // For a message on each flow. A flow cannot be split, so one too many halves the pace.
  double time_for_whole_flows(std::uint32_t cut, double flows) const {
    constexpr double rounding = 1e-9;
    double time = flows / rates[cut];
    if (cut < first_between_switches_ || rates[cut] == 0) return time;
    for (;;) {
      double delivered = 0;
      double next = HUGE_VAL;
      for (const double rate : cable_rates_[cut - first_between_switches_]) {
        const double messages = std::floor(time * rate + rounding);
        delivered += messages;
        next = std::min(next, (messages + 1) / rate);
      }
      if (delivered >= flows) return time;
      time = next;
    }
  }

  std::vector<double> rates;  // by cut

 private:
  void add_partition(Components<SwitchId>& pods) {
    const SwitchGraph& graph = wires_.graph;
    const auto first = static_cast<std::uint32_t>(rates.size());
    rates.resize(first + 2 * graph.switches.size());
    cable_rates_.resize(rates.size() - first_between_switches_);
    auto& cut_of = partitions_.emplace_back(graph.switches.size());
    for (const SwitchId sw : graph.switches.ids()) cut_of[sw] = first + 2 * raw(pods.leader(sw));
    for (const LinkId id : graph.links.ids()) {
      const Link& link = graph.links[id];
      if (cut_of[link.from] == cut_of[link.to]) continue;
      for (const std::uint32_t cut : {cut_of[link.from], cut_of[link.to] + 1}) {
        rates[cut] += wires_.rate(raw(id));
        cable_rates_[cut - first_between_switches_].push_back(wires_.rate(raw(id)));
      }
    }
  }

  static void count_between(const RankGroup& group, std::span<std::uint32_t> cuts,
                            SparseSums& messages) {
    if (is_all_to_all(group)) {
      std::ranges::sort(cuts);
      for (auto first = cuts.begin(); first != cuts.end();) {
        const auto last = std::upper_bound(first, cuts.end(), *first);
        const auto inside = static_cast<double>(last - first);
        if (inside == group.size()) return;
        messages.add(*first, inside * (group.size() - inside));
        messages.add(*first + 1, inside * (group.size() - inside));
        first = last;
      }
      return;
    }
    for (std::uint32_t to = 0; to < group.size(); ++to) {
      group.for_each_flow_to(to, [&](std::uint32_t from, std::uint32_t) {
        if (cuts[from] == cuts[to]) return;
        messages.add(cuts[from], 1);
        messages.add(cuts[to] + 1, 1);
      });
    }
  }

  const Wires& wires_;
  std::size_t first_between_switches_ = 2 * wires_.graph.endpoints.size();
  std::vector<std::vector<double>> cable_rates_;  // by cut, from that one on
  std::vector<IdVector<SwitchId, std::uint32_t>> partitions_;
};

// The bounds that find the bisection of a torus or a dragonfly, where no pods tell of it. Each is
// the least time for one group's all-to-all.
class AllToAllBounds {
 public:
  explicit AllToAllBounds(const Wires& wires) : wires_(wires), inside_(graph_.switches.size()) {
    for (const LinkId id : graph_.links.ids()) all_links_ += wires.rate(raw(id));
  }

  double least_time(const RankGroup& group) {
    std::vector<SwitchId> in_rank_order;
    std::map<SwitchId, double> ranks_at;
    for (const EndpointIndex rank : group.ranks) {
      const SwitchId at = graph_.endpoints[rank].at;
      if (ranks_at[at]++ == 0) in_rank_order.push_back(at);
    }
    double time = 0;
    double rate = 0;
    double ranks = 0;
    for (const SwitchId sw : in_rank_order) {
      inside_[sw] = 1;
      ranks += ranks_at[sw];
      for (const LinkId id : graph_.links_from(sw)) {
        rate += wires_.rate(raw(id)) * (inside_[graph_.links[id].to] != 0 ? -1 : 1);
      }
      if (rate > 0) time = std::max(time, ranks * (group.size() - ranks) / rate);
    }
    for (const SwitchId sw : in_rank_order) inside_[sw] = 0;
    // Distances cost a search from each switch, and matter only to a group that fills the fabric.
    const bool is_large = std::size_t{4} * group.size() > graph_.host_count;
    return is_large && all_links_ > 0 ? std::max(time, hops_between(ranks_at) / all_links_) : time;
  }

 private:
  double hops_between(const std::map<SwitchId, double>& ranks_at) const {
    const std::vector<std::pair<SwitchId, double>> places(ranks_at.begin(), ranks_at.end());
    double hops = 0;
    for (const auto& [from, senders] : places) {
      const auto distance = distances_from(graph_, from);
      for (const auto& [to, receivers] : places) hops += senders * receivers * distance[to];
    }
    return hops;
  }

  const Wires& wires_;
  const SwitchGraph& graph_ = wires_.graph;
  IdVector<SwitchId, char> inside_;
  double all_links_ = 0;
};

}  // namespace
}  // namespace verify

std::vector<Ceiling> find_ceilings(const SwitchGraph& graph, const Demand& demand,
                                   Collective pattern) {
  using namespace verify;
  std::vector<Ceiling> ceilings(demand.job_count);
  const std::vector<const RankGroup*> groups = groups_with(demand, pattern);
  if (groups.empty()) return ceilings;
  const Wires wires(graph);
  Cuts cuts(wires);
  AllToAllBounds bounds(wires);
  SparseSums messages(cuts.rates.size());
  std::vector<double> asked(cuts.rates.size());
  std::vector<std::vector<SparseSums::Entry>> crossed(demand.job_count);
  for_each_job(groups, [&](std::uint32_t job, Groups own) {
    double ideal = 0;
    for (const RankGroup* group : own) ideal = std::max(ideal, wires.ideal_time(*group));
    double least = ideal;
    for (const RankGroup* group : own) {
      cuts.count(*group, messages);
      if (is_all_to_all(*group)) least = std::max(least, bounds.least_time(*group));
    }
    ceilings[job].alone = ideal / least;
    crossed[job] = messages.take();
    const double steps = own.front()->step_count();
    const bool counts_flows = has_lasting_flows(own);
    for (const auto& [cut, count] : crossed[job]) {
      const double time = counts_flows ? steps * cuts.time_for_whole_flows(cut, count / steps)
                                       : count / cuts.rates[cut];
      ceilings[job].alone = std::min(ceilings[job].alone, ideal / time);
      asked[cut] += count / ideal;
    }
  });
  for (std::size_t job = 0; job < ceilings.size(); ++job) {
    double& share = ceilings[job].among_others = ceilings[job].alone;
    for (const auto& [cut, count] : crossed[job]) {
      share = std::min(share, cuts.rates[cut] / asked[cut]);
    }
  }
  return ceilings;
}

}  // namespace osmlash
