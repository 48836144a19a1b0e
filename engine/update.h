// From a fabric to checked tables: the one path that both the plugin and the command take.
#pragma once

#include "engine/scheduling.h"
#include "engine/solve.h"

namespace osmlash {

using Solve = decltype(&solve);

// Repairs the baseline if it can. Where the router fails or the checker rejects its tables, this
// gives up the least first: the jobs' routes, then the routes in force, then balance. Throws if the
// fabric is past the limits, or if no plan passes.
std::unique_ptr<Plan> checked_plan(const RoutedFabric& seen, const PlanRequest& request,
                                   const Past& past, Solve solver = solve);

// Throws std::runtime_error.
void require_routable_size(const SwitchGraph& graph);

struct ScheduledPlan {
  std::unique_ptr<Plan> plan;  // its diagnostics sum the steps up
  Schedule steps;

  std::size_t withdrawn() const { return plan->diagnostics.transition.withdrawn_lids; }
};

// A checked plan and the proved way to it. A full routing of a running fabric that is far from the
// tables in force is made again around their escape tree. `last` stands in for a previous plan.
ScheduledPlan scheduled_plan(const RoutedFabric& seen, const PlanRequest& request, Past past,
                             const std::function<TablesInForce(const Plan&)>& in_force,
                             const Plan* last = nullptr, Solve solver = solve);

// The trees of an earlier graph with the cables that are left, and today's endpoints.
std::vector<MulticastTree> carry_over(const SwitchGraph& old_graph,
                                      std::span<const MulticastTree> trees,
                                      const SwitchGraph& graph);

// An update that nothing carries out, as if the devices had the previous plan's tables.
std::unique_ptr<Plan> make_plan(const Fabric& fabric, const PlanRequest& request,
                                const Plan* previous = nullptr);

}  // namespace osmlash
