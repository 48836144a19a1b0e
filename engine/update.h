// From a fabric to checked tables in force: the one path that both the plugin and the command take.
#pragma once

#include <functional>

#include "engine/diff.h"
#include "engine/solve.h"

namespace osmlash {

using Apply = std::function<void(const Plan&, UpdateSchedule)>;
using Solve = decltype(&solve);

// Throws if the fabric is past the limits, or if no plan passes the checker.
std::unique_ptr<Plan> update(const RoutedFabric& seen, const PlanRequest& request, const Past& past,
                             const Apply& apply, Solve solver = solve);

// Throws std::runtime_error.
void require_routable_size(const SwitchGraph& graph);

// An update that nothing carries out, as if the switches held the previous plan's tables.
std::unique_ptr<Plan> make_plan(const Fabric& fabric, const PlanRequest& request,
                                const Plan* previous = nullptr);

}  // namespace osmlash
