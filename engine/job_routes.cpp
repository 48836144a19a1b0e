#include "engine/job_routes.h"

#include <algorithm>
#include <tuple>

#include "routing/jobs/keep.h"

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
  for (std::size_t job = 0; job < running.size(); ++job) {
    // After a restart, entries that are not the usual ones are all that tells of a search.
    const bool was_served = last == nullptr ? kept.unusual[job] != 0
                                            : lists_traffic_of(last->served, running[job]) &&
                                                  !has_more_cables(plan, *previous);
    if (was_served && kept.broken[job] == 0) routes.served.push_back(running[job]);
  }
  routes.routed = std::move(running);
  return routes;
}

JobRoutes search_job_routes(const Plan& plan, const std::vector<Job>& jobs,
                            const std::stop_token& stop) {
  if (jobs.empty()) return {{}, plan.without_jobs.shared(), plan.routing.order};
  const JobRoutes* last = plan.job_routes.get();
  if (last != nullptr && last->served == jobs && last->routed == jobs)
    return {jobs, last->forwarding.shared(), last->order, jobs};

  std::vector<std::uint8_t> movable(jobs.size());
  std::ranges::transform(jobs, movable.begin(), [&](const Job& job) {
    return last == nullptr || !lists_traffic_of(last->served, job);
  });
  const Demand demand = demand_of(plan.fabric, plan.graph, jobs);
  const LaidRoutes in_force = last == nullptr
                                  ? LaidRoutes{plan.without_jobs.shared(), plan.routing.order}
                                  : LaidRoutes{last->forwarding.shared(), last->order};
  LaidRoutes routes{without_ended_jobs(plan, jobs, demand), in_force.order};
  if (std::ranges::count(movable, 1) > 0) {
    auto found =
        search_routes(usual_routes_of(plan), in_force, routes.forwarding, demand, movable, stop);
    if (found) routes = std::move(*found);
  }
  return {jobs, std::move(routes.forwarding), std::move(routes.order), jobs};
}

}  // namespace osmlash
