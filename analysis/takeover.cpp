#include "analysis/takeover.h"

#include "base/progress.h"
#include "engine/succession.h"
#include "engine/update.h"

namespace osmlash {
namespace {

std::unique_ptr<Plan> plan_from(const Tables& tables, const RoutedFabric& seen,
                                const PlanRequest& request, Past past) {
  past.in_force = &tables.forwarding;
  const auto in_force = [&](const Plan&) {
    return TablesInForce{
        {tables.forwarding.shared(), tables.path_sls, tables.sl2vl, tables.multicast}};
  };
  return scheduled_plan(seen, request, past, in_force).plan;
}

}  // namespace

Takeover take_over(const RoutedFabric& in_force, const PlanRequest& request) {
  const Progress progress("Routing");
  const Succession succession = succeed(in_force, request, {in_force.tables.forwarding});
  const bool keeps_routes = succession.baseline != nullptr;
  PlanRequest as_found = request;
  as_found.avoided = succession.idle;
  Past past{succession.baseline};
  past.may_search = !keeps_routes;
  auto plan = plan_from(in_force.tables, in_force, as_found, past);
  plan->diagnostics.not_adopted = succession.not_adopted;
  const Change change = measure_change(in_force.graph, in_force.tables, plan->graph, plan->tables);
  return {{keeps_routes, change, succession.idle.size()}, std::move(plan)};
}

Takeover take_over_and_rebalance(const RoutedFabric& in_force, const PlanRequest& request) {
  Takeover takeover = take_over(in_force, request);
  const Plan& first = *takeover.plan;
  const Progress progress("Routing afresh");
  if (takeover.switch_over.keeps_routes) {
    takeover.plan = plan_from(first.tables, in_force, request, {nullptr, &first});
  } else if (takeover.switch_over.idle_cables > 0) {
    auto whole = plan_from(in_force.tables, in_force, request, {});
    whole->diagnostics.not_adopted = first.diagnostics.not_adopted;
    takeover.plan = std::move(whole);
  }
  return takeover;
}

}  // namespace osmlash
