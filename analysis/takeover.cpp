#include "analysis/takeover.h"

#include "base/progress.h"
#include "engine/update.h"

namespace osmlash {

Takeover take_over(const RoutedFabric& in_force, const PlanRequest& request) {
  const Progress progress("Routing");
  const Apply nothing = [](const Plan&, const UpdateSchedule&) {};
  auto first =
      update(in_force, request, {.held = &in_force.tables.forwarding, .may_adopt = true}, nothing);
  if (first->diagnostics.method != Method::Adopt) return {std::move(first), false};
  const Past adopted{.previous = first.get(), .held = &first->tables.forwarding};
  return {update(in_force, request, adopted, nothing), true};
}

}  // namespace osmlash
