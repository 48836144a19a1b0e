#include "analysis/takeover.h"

#include "base/progress.h"
#include "engine/succession.h"
#include "engine/update.h"

namespace osmlash {

Takeover take_over(const RoutedFabric& in_force, const PlanRequest& request) {
  const Progress progress("Routing");
  const Succession succession = succeed(in_force, request, {in_force.tables.forwarding});
  const auto from = [](const Tables& tables) {
    return [&tables](const Plan&) {
      return TablesInForce{
          {tables.forwarding.shared(), tables.path_sls, tables.sl2vl, tables.multicast}};
    };
  };
  Past past{succession.baseline, nullptr, &in_force.tables.forwarding};
  past.may_search = !succession.baseline;
  auto first = scheduled_plan(in_force, request, past, from(in_force.tables)).plan;
  first->diagnostics.not_adopted = succession.not_adopted;
  if (!succession.baseline) return {std::move(first), false};
  auto fresh = scheduled_plan(in_force, request, {nullptr, first.get(), &first->tables.forwarding},
                              from(first->tables))
                   .plan;
  return {std::move(fresh), true, std::move(first)};
}

}  // namespace osmlash
