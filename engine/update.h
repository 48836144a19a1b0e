// From a fabric to checked tables in force: the one path that both the plugin and the command take.
#pragma once

#include <functional>

#include "engine/solve.h"
#include "fabric/batch.h"

namespace osmlash {

// Either may be null.
struct Past {
  const Baseline* baseline = nullptr;
  const RoutedFabric* in_force = nullptr;
};

// The way from the tables in force to a plan's. The batches go out one after another, and then
// whatever still differs.
struct UpdateSchedule {
  std::vector<Batch> batches;
  EntryChanges changes;
};

using Apply = std::function<void(const Plan&, const UpdateSchedule&)>;
using Solve = decltype(&solve);

// Throws if the fabric is past the limits, or if no plan passes the checker.
std::unique_ptr<Plan> update(const Fabric& fabric, const PlanRequest& request, const Past& past,
                             const Apply& apply, Solve solver = solve);

// An update that nothing carries out.
std::unique_ptr<Plan> make_plan(const Fabric& fabric, const PlanRequest& request,
                                const Plan* previous = nullptr);

}  // namespace osmlash
