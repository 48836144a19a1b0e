#include "engine/job_routes.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "routing/jobs/rings.h"
#include "routing/repair/inheritance.h"

namespace osmlash {
namespace {

// At first those of running jobs are the ones that are not movable.
std::vector<RingFlow> ring_flows(const Plan& plan, const Plan* previous) {
  std::unordered_map<Guid, const Endpoint*> hosts;
  for (const Job& job : plan.request.jobs) {
    for (const std::vector<Guid>& rail : job.rails) {
      for (const Guid port : rail) hosts.emplace(port, nullptr);
    }
  }
  for (const Endpoint& end : plan.graph.endpoints) {
    const auto wanted = hosts.find(plan.fabric.port(end.port).guid);
    if (wanted != hosts.end() && end.is_host()) wanted->second = &end;
  }
  std::set<Job> running;
  if (previous != nullptr)
    running.insert(previous->request.jobs.begin(), previous->request.jobs.end());
  std::vector<RingFlow> flows;
  for (const Job& job : plan.request.jobs) {
    const bool is_new = previous != nullptr && !running.contains(job);
    for (const std::vector<Guid>& rail : job.rails) {
      std::vector<const Endpoint*> ring;
      for (const Guid port : rail) {
        if (const Endpoint* host = hosts.at(port)) ring.push_back(host);
      }
      for (std::size_t i = 0; i < ring.size(); ++i) {
        const Endpoint& to = *ring[(i + 1) % ring.size()];
        if (ring[i]->at != to.at)
          flows.push_back({ring[i]->at, to.at, to.base_lid,
                           static_cast<float>(job.rails.size() * rail.size()), is_new});
      }
    }
  }
  std::ranges::stable_sort(flows, {}, &RingFlow::is_movable);
  return flows;
}

ForwardingTables with_job_routes(const Plan& plan, const SwitchGraph& usable,
                                 const Routing& routing, const Past& past) {
  const ForwardingTables& base = plan.without_jobs;
  ForwardingTables forwarding = base;
  const Plan* previous = past.previous;
  const bool comparable =
      previous != nullptr && std::ranges::equal(plan.graph.switches, previous->graph.switches, {},
                                                &Switch::guid, &Switch::guid);
  TreeReader reader(usable);
  // After a restart, entries that differ from the base are all that tells of earlier choices.
  const auto keeps_entries = [&](const RingFlow& flow) {
    if (past.held == nullptr) return false;
    const auto held = past.held->toward(flow.lid);
    const bool is_base = base.agrees_on(flow.lid, *past.held);
    const bool settled = previous == nullptr
                             ? !is_base
                             : comparable && raw(flow.lid) < previous->without_jobs.lid_limit() &&
                                   base.agrees_on(flow.lid, previous->without_jobs);
    return settled && (is_base || (held[raw(flow.to)] == base.at(flow.to, flow.lid) &&
                                   fits_routing(routing, reader, flow.to, held)));
  };

  std::vector<RingFlow> flows = ring_flows(plan, previous);
  std::set<Lid> claimed;
  for (RingFlow& flow : flows) {
    const bool is_first = claimed.insert(flow.lid).second;
    const bool kept = is_first && !flow.is_movable && keeps_entries(flow);
    if (kept) std::ranges::copy(past.held->toward(flow.lid), forwarding.toward(flow.lid).begin());
    flow.is_movable = is_first && !kept;
  }
  route_rings(usable, routing, flows, forwarding);
  return forwarding;
}

}  // namespace

JobRoutes keep_job_routes(const Plan& plan, const Plan* previous,
                          const ForwardingTables* in_force) {
  Fabric left = plan.fabric;
  for (const PortRef end : plan.request.avoided) left.disconnect(end);
  const SwitchGraph usable(left);
  const Inheritance onto_usable(usable, plan.after_faults->graph, plan.after_faults->routing);
  return {plan.request.jobs,
          with_job_routes(plan, usable, {{}, onto_usable.layering(), onto_usable.order()},
                          {.previous = previous, .held = in_force}),
          plan.routing.order};
}

JobRoutes search_job_routes(const Plan& plan, const std::vector<Job>& jobs,
                            const std::stop_token&) {
  if (plan.job_routes && plan.job_routes->served == jobs) return *plan.job_routes;
  Plan next = plan;
  next.request.jobs = jobs;
  return keep_job_routes(next, &plan, &plan.tables.forwarding);
}

}  // namespace osmlash
