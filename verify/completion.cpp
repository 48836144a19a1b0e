#include "verify/completion.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "base/parallel.h"
#include "verify/completion_fluid.h"
#include "verify/completion_steps.h"

namespace osmlash {
namespace verify {
namespace {

// Past these, a sample of the steps is simulated.
constexpr double most_pairwise_messages = 300'000;
constexpr double most_ring_messages = 100'000;

constexpr double nearly_full_rate = 0.995;

bool goes_in_steps(Collective pattern) {
  return pattern == Collective::Pairwise || pattern == Collective::Ring ||
         pattern == Collective::Tensor;
}

// Measures one pattern.
class PatternMeter {
 public:
  PatternMeter(const Wires& wires, const ForwardingTables& forwarding, Groups all)
      : wires_(wires), pattern_(all.front()->pattern), fluid_(wires, forwarding) {
    if (!goes_in_steps(pattern_)) return;
    steps_.emplace(wires, forwarding);
    double messages = 0;
    for (const RankGroup* group : all) messages += group->size() * (group->size() - 1.0);
    const bool is_pairwise = pattern_ == Collective::Pairwise;
    sample_ = std::min(1.0, (is_pairwise ? most_pairwise_messages : most_ring_messages) / messages);
  }

  // Runs these groups together, and sets the figures of their jobs.
  void measure(Groups groups, std::vector<std::optional<Completion>>& by_job) {
    const std::vector<GroupTime> times = steps_ ? simulate(groups) : fluid_.run(groups);
    for_each_job(groups, [&](std::uint32_t job, Groups own) {
      const auto first = static_cast<std::size_t>(own.data() - groups.data());
      by_job[job] = completion_of(own, std::span(times).subspan(first, own.size()));
    });
  }

 private:
  // The fluid model tells which groups lose flows, and whether rings meet at all.
  std::vector<GroupTime> simulate(Groups groups) {
    std::vector<GroupTime> times =
        pattern_ == Collective::Pairwise ? flood_like(groups) : fluid_.run(groups);
    const bool is_free = pattern_ != Collective::Pairwise &&
                         std::ranges::all_of(times, [](auto& time) { return time.costs.empty(); });
    std::vector<const RankGroup*> running;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (is_free) times[i].seconds *= groups[i]->size() - 1;
      if (!is_free && std::isfinite(times[i].seconds)) running.push_back(groups[i]);
    }
    if (running.empty()) return times;
    std::vector<GroupTime> simulated = steps_->run(running, sample_);
    auto next = simulated.begin();
    for (GroupTime& time : times) {
      if (std::isfinite(time.seconds)) time = std::move(*next++);
    }
    return times;
  }

  std::vector<GroupTime> flood_like(Groups groups) {
    std::vector<RankGroup> floods;
    floods.reserve(groups.size());
    std::vector<const RankGroup*> listed;
    for (const RankGroup* group : groups) {
      floods.push_back(*group);
      floods.back().pattern = Collective::Flood;
      listed.push_back(&floods.back());
    }
    return fluid_.run(listed);
  }

  // A ring passes each rank's message all the way round.
  double ideal_time(const RankGroup& group) const {
    return steps_ ? (group.size() - 1) / wires_.link_rate(group) : wires_.ideal_time(group);
  }

  Completion completion_of(Groups groups, std::span<const GroupTime> times) const {
    double ideal = 0;
    for (const RankGroup* group : groups) ideal = std::max(ideal, ideal_time(*group));
    const double taken = std::ranges::max_element(times, {}, &GroupTime::seconds)->seconds;
    Completion completion{pattern_, std::min(1.0, ideal / taken)};
    if (completion.share > 0 && completion.share < nearly_full_rate) {
      completion.limits = worst_wires(times, taken);
    }
    return completion;
  }

  // Those that cost nearly as much as the worst, to the groups that end last.
  std::vector<Wire> worst_wires(std::span<const GroupTime> times, double taken) const {
    constexpr double nearly = 0.98;
    constexpr double nearly_in_delay = 0.5;
    std::map<WireIndex, double> costs;
    for (const GroupTime& time : times) {
      if (time.seconds < nearly * taken) continue;
      for (const auto& [wire, cost] : time.costs) costs[wire] = std::max(costs[wire], cost);
    }
    std::vector<std::pair<WireIndex, double>> ranked(costs.begin(), costs.end());
    std::ranges::stable_sort(ranked, std::greater{}, [](const auto& one) { return one.second; });
    std::vector<Wire> worst;
    for (const auto& [wire, cost] : ranked) {
      if (cost < ranked.front().second * (steps_ ? nearly_in_delay : nearly)) break;
      worst.push_back(wires_[wire]);
    }
    return worst;
  }

  const Wires& wires_;
  Collective pattern_;
  FluidModel fluid_;
  std::optional<StepSimulator> steps_;
  double sample_ = 1;
};

// By job; none for a job without the pattern.
std::vector<std::optional<Completion>> measure_pattern(const Wires& wires,
                                                       const ForwardingTables& forwarding,
                                                       const Demand& demand, Collective pattern,
                                                       bool each_job_alone) {
  std::vector<std::optional<Completion>> by_job(demand.job_count);
  const std::vector<const RankGroup*> groups = groups_with(demand, pattern);
  if (groups.empty()) return by_job;
  PatternMeter meter(wires, forwarding, groups);
  if (each_job_alone) {
    for_each_job(groups, [&](std::uint32_t, Groups own) { meter.measure(own, by_job); });
  } else {
    meter.measure(groups, by_job);
  }
  const std::vector<Ceiling> ceilings = find_ceilings(wires.graph, demand, pattern);
  for (std::size_t job = 0; job < by_job.size(); ++job) {
    std::optional<Completion>& completion = by_job[job];
    if (!completion) continue;
    completion->ceiling = ceilings[job].alone;
    completion->share = std::min(completion->share, completion->ceiling);  // a sample may pass it
  }
  return by_job;
}

std::optional<Completion> mean_over_ranks(const Demand& demand, Collective pattern,
                                          std::span<const JobCompletion> jobs) {
  Completion mean{pattern, 0, 0};
  const Completion* slowest = nullptr;
  double ranks = 0;
  for (const RankGroup* group : groups_with(demand, pattern)) {
    const Completion* own = jobs[group->job].find(pattern);
    mean.share += own->share * group->size();
    mean.ceiling += own->ceiling * group->size();
    ranks += group->size();
    if (slowest == nullptr || own->share < slowest->share) slowest = own;
  }
  if (slowest == nullptr) return std::nullopt;
  return Completion{pattern, mean.share / ranks, mean.ceiling / ranks, slowest->limits};
}

}  // namespace
}  // namespace verify

const Completion* JobCompletion::find(Collective pattern) const {
  const auto found = std::ranges::find(patterns, pattern, &Completion::pattern);
  return found == patterns.end() ? nullptr : &*found;
}

Completions measure_completion(const SwitchGraph& graph, const ForwardingTables& forwarding,
                               const Demand& demand, const CompletionOptions& options) {
  const verify::Wires wires(graph);
  std::vector<std::vector<std::optional<Completion>>> measured(options.patterns.size());
  share_tasks(measured.size(), std::max(options.threads, 1U), [&](std::size_t, std::size_t task) {
    measured[task] = verify::measure_pattern(wires, forwarding, demand, options.patterns[task],
                                             options.each_job_alone);
  });
  Completions all{std::vector<JobCompletion>(demand.job_count), {}};
  for (const RankGroup& group : demand.groups) {
    all.jobs[group.job].mbps = group.mbps;
    all.overall.mbps = std::max(all.overall.mbps, group.mbps);
  }
  for (std::size_t i = 0; i < measured.size(); ++i) {
    for (std::size_t job = 0; job < all.jobs.size(); ++job) {
      if (auto& one = measured[i][job]) all.jobs[job].patterns.push_back(std::move(*one));
    }
    if (auto mean = verify::mean_over_ranks(demand, options.patterns[i], all.jobs)) {
      all.overall.patterns.push_back(std::move(*mean));
    }
  }
  return all;
}

std::vector<std::vector<Wire>> wires_of_jobs(const SwitchGraph& graph,
                                             const ForwardingTables& forwarding,
                                             const Demand& demand) {
  using namespace verify;
  const Wires wires(graph);
  FlowCounter counter(wires, forwarding);
  SparseSums flows(wires.size());
  std::vector<const RankGroup*> groups;
  for (const RankGroup& group : demand.groups) {
    // Its flows are those of the flood.
    if (group.pattern != Collective::Pairwise) groups.push_back(&group);
  }
  std::vector<std::vector<Wire>> taken(demand.job_count);
  for_each_job(groups, [&](std::uint32_t job, Groups own) {
    for (const RankGroup* group : own) {
      for (std::uint32_t step = 0; step < group->step_count(); ++step) {
        counter.count(*group, step, flows);
      }
    }
    for (const SparseSums::Entry& entry : flows.take()) taken[job].push_back(wires[entry.index]);
    std::sort(taken[job].begin(), taken[job].end());
  });
  return taken;
}

}  // namespace osmlash
