#include "engine/update.h"

#include <fmt/core.h>

#include <chrono>
#include <stdexcept>

#include "engine/describe.h"

namespace osmlash {
namespace {

// Each stands in if the one before it fails.
std::vector<Method> methods_for(const SwitchGraph& graph, const PlanRequest& request,
                                const Baseline* baseline) {
  if (graph.switches.size() > limits::max_switches) {
    throw std::runtime_error(fmt::format("{} switches are more than the limit of {}",
                                         graph.switches.size(), limits::max_switches));
  }
  if (baseline == nullptr ||
      baseline->routing.layering.scheme.vl_count() > VlBudget(graph, request).count) {
    return {Method::Full, Method::EscapeTree};
  }
  return {Method::Repair, Method::Full, Method::EscapeTree};
}

Verdict verify_plan(const Plan& plan) {
  const Traffic traffic{.unasked_sls = plan.layer_count == 1 ? SlSet{0xffff} : SlSet{0},
                        .deliberate_drops = plan.lanes.deliberate_drops()};
  return check(plan.fabric, plan.graph, plan.tables, traffic, thread_count(plan.request));
}

UpdateSchedule diff(const RoutedFabric* in_force, const Plan& plan) {
  if (in_force == nullptr) return {};
  return {{},
          count_changes(in_force->graph, in_force->tables.forwarding, plan.graph,
                        plan.tables.forwarding)};
}

}  // namespace

std::unique_ptr<Plan> update(const Fabric& cabling, const PlanRequest& request, const Past& past,
                             const Apply& apply, Solve solver) {
  Fabric fabric = cabling;
  for (const PortRef end : request.avoided) fabric.disconnect(end);
  const auto start = std::chrono::steady_clock::now();
  std::vector<Rejection> rejections;
  for (const Method method : methods_for(SwitchGraph(fabric), request, past.baseline)) {
    std::unique_ptr<Plan> plan;
    try {
      plan = std::make_unique<Plan>(solver(fabric, request, method, past.baseline));
      if (Verdict verdict = verify_plan(*plan); !verdict.sound()) {
        rejections.emplace_back(std::move(verdict));
        continue;
      }
    } catch (const std::exception& problem) {
      rejections.emplace_back(problem.what());
      continue;
    }
    const UpdateSchedule schedule = diff(past.in_force, *plan);
    apply(*plan, schedule);

    plan->diagnostics.changes = schedule.changes;
    plan->diagnostics.rejections = std::move(rejections);
    plan->diagnostics.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return plan;
  }
  throw std::runtime_error("no routing passed the checker: " +
                           describe(RoutedFabric(fabric), rejections.back()).back());
}

std::unique_ptr<Plan> make_plan(const Fabric& fabric, const PlanRequest& request,
                                const Plan* previous) {
  return update(fabric, request,
                {previous != nullptr ? previous->baseline.get() : nullptr, previous},
                [](const Plan&, const UpdateSchedule&) {});
}

}  // namespace osmlash
