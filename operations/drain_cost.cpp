#include "operations/drain_cost.h"

#include <algorithm>

#include "diagnosis/link_causes.h"
#include "engine/job_routes.h"
#include "operations/inspection.h"

namespace osmlash {
namespace {

constexpr double least_slowdown = 0.005;

// For each job, or without jobs for the whole fabric.
std::vector<double> all_to_all_ceilings(const Plan& plan, std::span<const PortRef> avoided,
                                        std::span<const Job> jobs) {
  Fabric usable = plan.fabric;
  for (const PortRef end : avoided) usable.disconnect(end);
  const SwitchGraph graph(usable);
  std::vector<double> shares;
  for (const Ceiling& ceiling :
       find_ceilings(graph, demand_of(usable, graph, jobs), Collective::Flood))
    shares.push_back(ceiling.alone);
  shares.resize(std::max<std::size_t>(jobs.size(), 1), 1);
  return shares;
}

std::vector<double> slowest_shares(const Plan& plan, const ForwardingTables& forwarding,
                                   std::span<const Job> jobs) {
  const Completions all =
      measure_completion(plan.graph, forwarding, demand_of(plan.fabric, plan.graph, jobs),
                         {diagnosis::steady_collectives, false, thread_count(plan.request)});
  std::vector<double> shares;
  for (const JobCompletion& job : all.jobs) {
    double& slowest = shares.emplace_back(1);
    for (const Completion& one : job.patterns) slowest = std::min(slowest, one.share);
  }
  return shares;
}

double loss_of(double before, double after) { return before > 0 ? 1 - after / before : 0; }

}  // namespace

ForwardingTables with_searched_jobs(const Plan& plan) {
  if (plan.request.jobs.empty() || !plan.baseline) return plan.tables.forwarding.shared();
  return search_job_routes(plan, plan.request.jobs).forwarding;
}

DrainCost cost_of_drain(const Plan& now, const Plan& after) {
  DrainCost cost{{"", all_to_all_ceilings(now, now.request.avoided, {}).front(),
                  all_to_all_ceilings(now, after.request.avoided, {}).front()},
                 {}};
  if (cost.fabric.after < cost.fabric.now)
    cost.fabric.loss = loss_of(all_to_all_ceilings(now, {}, {}).front(), cost.fabric.after);
  const std::vector<Job>& jobs = after.request.jobs;
  if (jobs.empty()) return cost;
  const std::vector<double> before = slowest_shares(now, now.tables.forwarding, jobs);
  const std::vector<double> drained = slowest_shares(after, with_searched_jobs(after), jobs);
  const std::vector<double> whole = all_to_all_ceilings(now, {}, jobs);
  const std::vector<double> left = all_to_all_ceilings(now, after.request.avoided, jobs);
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    const double loss = loss_of(before[job], drained[job]);
    if (loss < least_slowdown) continue;
    cost.jobs.push_back({label_of(jobs[job]), before[job], drained[job],
                         std::max(loss, loss_of(whole[job], left[job]))});
  }
  std::ranges::stable_sort(cost.jobs, std::greater{}, &Slowdown::loss);
  return cost;
}

}  // namespace osmlash
