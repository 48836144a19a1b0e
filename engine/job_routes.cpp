#include "engine/job_routes.h"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <unordered_set>

#include "routing/jobs/keep.h"
#include "verify/completion.h"

namespace osmlash {
namespace {

UsualRoutes usual_routes_of(const Plan& plan) {
  const SwitchGraph& graph = plan.graph;
  UsualRoutes usual{graph,
                    plan.without_jobs,
                    plan.routing.layering,
                    plan.routing.order,
                    plan.routing.is_fat_tree,
                    IdVector<LinkId, std::uint8_t>(graph.links.size())};
  for (const PortRef end : plan.request.avoided) {
    const SwitchId sw = graph.switch_of[end.node];
    const LinkId link = sw == no_switch ? no_link : graph.link_at(sw, end.port);
    if (link != no_link) usual.avoided[link] = usual.avoided[graph.links[link].reverse] = 1;
  }
  return usual;
}

// Ids and names do not count.
bool lists_traffic_of(const std::vector<Job>& jobs, const Job& job) {
  return std::ranges::any_of(jobs, [&](const Job& other) {
    return std::tie(job.rails, job.layout, job.storage) ==
           std::tie(other.rails, other.layout, other.storage);
  });
}

bool has_more_cables(const Plan& plan, const Plan& previous) {
  return plan.graph.links.size() + 2 * previous.request.avoided.size() >
         previous.graph.links.size() + 2 * plan.request.avoided.size();
}

// The jobs, but for those on a switch of one of the others.
std::vector<Job> without_neighbours(const Plan& plan, std::vector<Job> served,
                                    const std::vector<Job>& others) {
  std::unordered_set<Guid> ports;
  for (const Job& job : others) {
    for (const std::vector<Guid>& rail : job.rails) ports.insert(rail.begin(), rail.end());
  }
  if (ports.empty()) return served;
  const auto guid_of = [&](const Endpoint& end) { return plan.fabric.port(end.port).guid; };
  std::unordered_set<Guid> beside;
  for (const SwitchId sw : plan.graph.switches.ids()) {
    const auto ends = plan.graph.endpoints_at(sw);
    if (std::ranges::any_of(
            ends, [&](Guid port) { return ports.contains(port); }, guid_of))
      std::ranges::transform(ends, std::inserter(beside, beside.end()), guid_of);
  }
  std::erase_if(served, [&](const Job& job) {
    return std::ranges::any_of(job.rails, [&](const std::vector<Guid>& rail) {
      return std::ranges::any_of(rail, [&](Guid port) { return beside.contains(port); });
    });
  });
  return served;
}

// They may take what it has left.
std::vector<Job> without_neighbours_of_ended(const Plan& plan, const JobRoutes& last,
                                             const std::vector<Job>& jobs) {
  std::vector<Job> ended = last.routed;
  std::erase_if(ended, [&](const Job& job) { return lists_traffic_of(jobs, job); });
  return without_neighbours(plan, last.served, ended);
}

// Simulates the running jobs' collectives, which for small jobs tells more than the search's own
// forecast: a single collision can delay one by a whole step.
class PaceCheck {
 public:
  PaceCheck(const SwitchGraph& graph, const ForwardingTables& start, const SearchTask& task)
      : graph_(graph), start_(start), task_(task) {}

  // Only where some job runs already, and the simulation takes a few milliseconds.
  static void offer(const SwitchGraph& graph, const ForwardingTables& start, SearchTask& task) {
    std::size_t messages = 0;
    for (const RankGroup& group : task.demand.groups) {
      if (group.pattern == Collective::Ring) messages += std::size_t{group.size()} * group.size();
    }
    if (messages > max_messages || std::ranges::count(task.movable, 0) == 0) return;
    task.harm = PaceCheck(graph, start, task);
    task.work_of_harm = messages * work_per_message;
  }

  Harm operator()(const ForwardingTables& forwarding) {
    if (before_.empty()) before_ = measure_completion(graph_, start_, task_.demand).jobs;
    Harm harm{std::vector<float>(task_.movable.size())};
    // The search's ceilings shield the other patterns, so it is nearly always this one that
    // suffers.
    if (add_harm(forwarding, Collective::Pairwise, harm)) return harm;
    for (const Collective pattern : all_collectives) {
      if (pattern != Collective::Pairwise) add_harm(forwarding, pattern, harm);
    }
    return harm;
  }

 private:
  static constexpr double least_pace = 0.98;
  static constexpr std::size_t work_per_message = 6;
  static constexpr std::size_t max_messages = 30'000;

  bool add_harm(const ForwardingTables& forwarding, Collective pattern, Harm& harm) const {
    const Completions after =
        measure_completion(graph_, forwarding, task_.demand, {.patterns = {&pattern, 1}});
    bool is_harmful = false;
    for (std::size_t job = 0; job < before_.size(); ++job) {
      const Completion* was = before_[job].find(pattern);
      const Completion* now = after.jobs[job].find(pattern);
      if (task_.movable[job] != 0 || was == nullptr || now->share >= least_pace * was->share)
        continue;
      is_harmful = true;
      harm.by_job[job] += static_cast<float>(least_pace - now->share / was->share);
      for (const Wire wire : now->limits) {
        const LinkId link = graph_.link_at(wire.at, wire.port);
        if (link != no_link) harm.links.push_back(link);
      }
    }
    return is_harmful;
  }

  const SwitchGraph& graph_;
  const ForwardingTables& start_;
  const SearchTask& task_;
  std::vector<JobCompletion> before_;
};

// The usual tables, with the entries in force toward the jobs that they were made for.
ForwardingTables without_ended_jobs(const Plan& plan, const std::vector<Job>& jobs,
                                    const Demand& demand) {
  if (!plan.job_routes) return plan.without_jobs.shared();
  std::vector<bool> stays(jobs.size());
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    stays[job] = lists_traffic_of(plan.job_routes->routed, jobs[job]);
  }
  std::vector<bool> receives(plan.graph.endpoints.size());
  for (const RankGroup& group : demand.groups) {
    if (!stays[group.job]) continue;
    for (const EndpointIndex rank : group.ranks) receives[rank] = true;
  }
  ForwardingTables forwarding = plan.without_jobs;
  for (std::size_t i = 0; i < receives.size(); ++i) {
    const Lid lid = plan.graph.endpoints[i].base_lid;
    if (receives[i])
      std::ranges::copy(plan.job_routes->forwarding.toward(lid), forwarding.toward(lid).begin());
  }
  return forwarding;
}

}  // namespace

JobRoutes keep_job_routes(const Plan& plan, const Plan* previous,
                          const ForwardingTables* in_force) {
  const JobRoutes* last = previous == nullptr ? nullptr : previous->job_routes.get();
  std::vector<Job> running = plan.request.jobs;
  if (previous != nullptr) {
    std::erase_if(running, [&](const Job& job) {
      return last == nullptr || !lists_traffic_of(last->routed, job);
    });
  }
  if (running.empty() || in_force == nullptr)
    return {{}, plan.without_jobs.shared(), plan.routing.order};

  KeptRoutes kept =
      keep_routes(usual_routes_of(plan), demand_of(plan.fabric, plan.graph, running), *in_force);
  JobRoutes routes{{}, std::move(kept.routes.forwarding), std::move(kept.routes.order)};
  const std::vector<Job> content = last == nullptr || has_more_cables(plan, *previous)
                                       ? std::vector<Job>{}
                                       : without_neighbours_of_ended(plan, *last, running);
  std::vector<Job> broken;
  for (std::size_t job = 0; job < running.size(); ++job) {
    if (kept.broken[job] != 0) broken.push_back(running[job]);
    // After a restart, entries that are not the usual ones are all that tells of a search.
    if (last == nullptr && kept.unusual[job] == 0) continue;
    routes.routed.push_back(running[job]);
    if (kept.broken[job] == 0 && (last == nullptr || lists_traffic_of(content, running[job])))
      routes.served.push_back(running[job]);
  }
  // The mended paths may now cross theirs.
  routes.served = without_neighbours(plan, std::move(routes.served), broken);
  return routes;
}

JobRoutes search_job_routes(const Plan& plan, const std::vector<Job>& jobs,
                            const std::stop_token& stop) {
  if (jobs.empty()) return {{}, plan.without_jobs.shared(), plan.routing.order};
  const JobRoutes* last = plan.job_routes.get();
  if (last != nullptr && last->served == jobs && last->routed == jobs)
    return {jobs, last->forwarding.shared(), last->order, jobs};

  const Demand demand = demand_of(plan.fabric, plan.graph, jobs);
  const UsualRoutes usual = usual_routes_of(plan);
  const ForwardingTables& in_force = last == nullptr ? plan.without_jobs : last->forwarding;
  LaidRoutes routes{without_ended_jobs(plan, jobs, demand),
                    last == nullptr ? plan.routing.order : last->order};
  const auto search = [&](std::vector<std::uint8_t> movable, Occasion occasion) {
    if (stop.stop_requested() || std::ranges::count(movable, 1) == 0) return;
    SearchTask task{demand, std::move(movable), occasion, in_force, stop};
    PaceCheck::offer(plan.graph, routes.forwarding, task);
    auto found = search_routes(usual, routes, task);
    if (found) routes = std::move(*found);
  };
  const JobRoutes none{};
  const JobRoutes& known = last == nullptr ? none : *last;
  std::vector<std::uint8_t> is_new(jobs.size());
  std::vector<std::uint8_t> is_damaged(jobs.size());
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (lists_traffic_of(known.served, jobs[job])) continue;
    (lists_traffic_of(known.routed, jobs[job]) ? is_damaged : is_new)[job] = 1;
  }
  search(is_damaged, Occasion::Damage);
  search(is_new, Occasion::Start);
  // One at a time, so that none gains at another's cost.
  const std::vector<Job> content = without_neighbours_of_ended(plan, known, jobs);
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (is_new[job] != 0 || is_damaged[job] != 0 || lists_traffic_of(content, jobs[job])) continue;
    std::vector<std::uint8_t> only_this(jobs.size());
    only_this[job] = 1;
    search(std::move(only_this), Occasion::Vacancy);
  }
  return {jobs, std::move(routes.forwarding), std::move(routes.order), jobs};
}

}  // namespace osmlash
