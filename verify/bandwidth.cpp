#include "verify/bandwidth.h"

#include <algorithm>
#include <functional>
#include <random>

#include "base/limits.h"
#include "base/parallel.h"
#include "fabric/dice.h"
#include "verify/congestion.h"

namespace osmlash {

using namespace verify;

namespace {

using HostFlows = std::vector<HostFlow>;

FlowRate mean_of(std::span<const FlowRate> rates) {
  FlowRate sum;
  for (const FlowRate& rate : rates) sum = {sum.share + rate.share, sum.gbps + rate.gbps};
  const auto count = static_cast<double>(std::max<std::size_t>(rates.size(), 1));
  return {sum.share / count, sum.gbps / count};
}

FlowRate slowest_of(std::span<const FlowRate> rates) {
  if (rates.empty()) return {};
  return {std::ranges::min(rates, {}, &FlowRate::share).share,
          std::ranges::min(rates, {}, &FlowRate::gbps).gbps};
}

struct RoundAverages {
  FlowRate mean;
  FlowRate slowest;
};

struct Rounds {
  const SwitchGraph& graph;
  const ForwardingTables& forwarding;
  unsigned count;
  unsigned threads;

  RoundAverages play(const std::function<HostFlows(std::size_t round)>& flows_of) const {
    std::vector<FlowRate> means(count);
    std::vector<FlowRate> slowest(count);
    const std::size_t workers = std::clamp(threads, 1U, count);
    run_in_parallel(workers, [&](std::size_t worker) {
      Congestion congestion(graph, forwarding);
      for (std::size_t round = worker; round < count; round += workers) {
        const auto rates = congestion.rates_of(flows_of(round));
        means[round] = mean_of(rates);
        slowest[round] = slowest_of(rates);
      }
    });
    return {mean_of(means), mean_of(slowest)};
  }
};

FlowRate play_pairings(const Rounds& rounds) {
  std::vector<const Endpoint*> hosts;
  for (const Endpoint& end : rounds.graph.endpoints) {
    if (end.is_host()) hosts.push_back(&end);
  }
  std::ranges::sort(hosts, {}, &Endpoint::base_lid);
  const auto pair_off = [&](std::size_t round) {
    std::vector<const Endpoint*> drawn = hosts;
    Dice(round).shuffle(drawn);
    HostFlows flows(drawn.size() - drawn.size() % 2);
    for (std::size_t i = 0; i < flows.size(); ++i) flows[i] = {drawn[i], drawn[i ^ 1U]};
    return flows;
  };
  return rounds.play(pair_off).mean;
}

void add_shift(HostFlows& flows, const Ranks& ranks, std::size_t distance) {
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    flows.push_back({&ranks[i], &ranks[(i + distance) % ranks.size()]});
  }
}

RoundAverages play_shifts(const Rounds& rounds, std::vector<const Ranks*> groups) {
  std::erase_if(groups, [](const Ranks* group) { return group->size() < 2; });
  std::mt19937 random(1);  // the standard fixes its output
  std::vector<std::size_t> draws(rounds.count * groups.size());
  std::ranges::generate(draws, std::ref(random));
  return rounds.play([&](std::size_t round) {
    HostFlows flows;
    std::size_t draw = round * groups.size();
    for (const Ranks* group : groups) {
      add_shift(flows, *group, 1 + draws[draw++] % (group->size() - 1));
    }
    return flows;
  });
}

FlowRate play_rings(Congestion congestion, std::span<const JobGroups> jobs) {
  HostFlows flows;
  std::vector<std::size_t> job_ends;
  for (const JobGroups& job : jobs) {
    for (const Ranks& group : job) {
      if (group.size() > 1) add_shift(flows, group, 1);
    }
    job_ends.push_back(flows.size());
  }
  const auto rates = congestion.rates_of(flows);
  std::vector<FlowRate> paces;
  for (const std::size_t end : job_ends) {
    paces.resize(end, slowest_of(rates.first(end).subspan(paces.size())));
  }
  return mean_of(paces);
}

}  // namespace

FlowRate measure_pairings(const SwitchGraph& graph, const ForwardingTables& forwarding,
                          unsigned threads) {
  return play_pairings({graph, forwarding, limits::bandwidth_pairings, threads});
}

Collectives measure_collectives(const SwitchGraph& graph, const ForwardingTables& forwarding,
                                std::span<const JobGroups> jobs, unsigned threads) {
  std::vector<const Ranks*> groups;
  for (const JobGroups& job : jobs) {
    for (const Ranks& group : job) groups.push_back(&group);
  }
  const auto shifts = play_shifts({graph, forwarding, limits::all_to_all_steps, threads}, groups);
  return {shifts.mean, shifts.slowest, play_rings({graph, forwarding}, jobs)};
}

BandwidthEstimate estimate_bandwidth(const SwitchGraph& graph, const ForwardingTables& forwarding,
                                     const Ranks& ranks, unsigned threads) {
  const Rounds rounds{graph, forwarding, limits::bandwidth_estimate_rounds, threads};
  return {play_pairings(rounds).share, play_shifts(rounds, {&ranks}).mean.share};
}

}  // namespace osmlash
