#include "routing/schedule/schedule.h"

#include "routing/schedule/travel.h"

namespace osmlash {

std::variant<OrderedWrites, NoSafeOrder> schedule_writes(const SwitchGraph& graph,
                                                         const ForwardingTables& in_force,
                                                         const Layering& old, const Routing& target,
                                                         unsigned threads) {
  Layering during = old;
  for (const Layer layer : LayersIn{old.scheme.all()}) {
    auto& kept = during.escape_trees[layer].contains;
    std::ranges::transform(kept, target.layering.escape_trees[layer].contains, kept.begin(),
                           std::ranges::min);
  }
  Journey journey(graph, in_force.shared(), {});
  travel(journey, during, target, {old.escape_trees.front()}, threads);
  OrderedWrites writes{std::move(during.escape_trees), {}};
  for (Step& step : journey.steps) writes.batches.push_back(std::get<WriteEntries>(step).batch);
  return writes;
}

}  // namespace osmlash
