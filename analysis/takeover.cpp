#include "analysis/takeover.h"

#include "base/progress.h"
#include "engine/update.h"

namespace osmlash {

Takeover take_over(const RoutedFabric& in_force, const PlanRequest& request) {
  const Progress progress("Routing");
  const Apply nothing = [](const Plan&, const UpdateSchedule&) {};
  const RoutedFabric seen(in_force.fabric);
  const ForwardingTables held = carry_over(in_force.graph, in_force.tables.forwarding, seen.graph);
  auto first = update(seen, request, {.held = &held, .may_adopt = true}, nothing);
  if (first->diagnostics.method != Method::Adopt) return {std::move(first), false};
  const Past adopted{.previous = first.get(), .held = &first->tables.forwarding};
  return {update(seen, request, adopted, nothing), true};
}

}  // namespace osmlash
