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

// The flows of one step of all jobs, job after job.
struct Step {
  HostFlows flows;
  std::vector<std::size_t> job_starts{0};

  template <class Distance>
  Step(std::span<const JobGroups> jobs, Distance distance_in) {
    for (const JobGroups& job : jobs) {
      for (const Ranks& group : job) {
        if (group.size() > 1) add_shift(flows, group, distance_in(group));
      }
      job_starts.push_back(flows.size());
    }
  }
  std::span<const FlowRate> of_job(std::size_t job, std::span<const FlowRate> rates) const {
    return rates.first(job_starts[job + 1]).subspan(job_starts[job]);
  }
};

Step ring_step(std::span<const JobGroups> jobs) {
  return {jobs, [](const Ranks&) { return std::size_t{1}; }};
}

FlowRate play_rings(Congestion congestion, std::span<const JobGroups> jobs) {
  const Step step = ring_step(jobs);
  const auto rates = congestion.rates_of(step.flows);
  std::vector<FlowRate> paces;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    paces.resize(step.job_starts[job + 1], slowest_of(step.of_job(job, rates)));
  }
  return mean_of(paces);
}

}  // namespace

FlowRate measure_pairings(const SwitchGraph& graph, const ForwardingTables& forwarding,
                          unsigned threads, unsigned rounds) {
  return play_pairings({graph, forwarding, rounds, threads});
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

std::vector<Collectives> measure_each_job(const SwitchGraph& graph,
                                          const ForwardingTables& forwarding,
                                          std::span<const JobGroups> jobs) {
  std::vector<Collectives> each(jobs.size());
  Congestion congestion(graph, forwarding);
  const auto add = [](FlowRate& sum, FlowRate rate) {
    sum = {sum.share + rate.share, sum.gbps + rate.gbps};
  };
  std::mt19937 random(1);  // draws as in play_shifts
  for (unsigned round = 0; round < limits::all_to_all_steps; ++round) {
    const Step step(jobs, [&](const Ranks& group) { return 1 + random() % (group.size() - 1); });
    const auto rates = congestion.rates_of(step.flows);
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      add(each[job].shift, mean_of(step.of_job(job, rates)));
      add(each[job].shift_slowest, slowest_of(step.of_job(job, rates)));
    }
  }
  const Step step = ring_step(jobs);
  const auto rates = congestion.rates_of(step.flows);
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    each[job].ring = slowest_of(step.of_job(job, rates));
    for (FlowRate* sum : {&each[job].shift, &each[job].shift_slowest}) {
      *sum = {sum->share / limits::all_to_all_steps, sum->gbps / limits::all_to_all_steps};
    }
  }
  return each;
}

BandwidthEstimate estimate_bandwidth(const SwitchGraph& graph, const ForwardingTables& forwarding,
                                     const Ranks& ranks, unsigned threads) {
  const Rounds rounds{graph, forwarding, limits::bandwidth_estimate_rounds, threads};
  return {play_pairings(rounds).share, play_shifts(rounds, {&ranks}).mean.share};
}

}  // namespace osmlash
