#include "engine/diff.h"

#include <algorithm>

#include "engine/solve.h"
#include "routing/repair/inheritance.h"
#include "routing/schedule/schedule.h"

namespace osmlash {
namespace {

bool changes_sls(const Plan* previous, const Plan& plan) {
  if (plan.repaired()) return false;
  if (previous == nullptr) return plan.layer_count > 1;
  return std::max(plan.layer_count, previous->layer_count) > 1 &&
         (previous->layer_count != plan.layer_count ||
          previous->tables.path_sls != plan.tables.path_sls);
}

// What is left of the old escape trees, and VLs that suit both the old tables and the new.
Layering old_layering(const Plan* previous, const Plan& plan) {
  Layering old = plan.routing.layering;
  old.escape_trees.assign(plan.layer_count, EscapeTree::none(plan.graph));
  if (previous == nullptr || previous->layer_count != plan.layer_count) return old;
  old.escape_trees = Inheritance(plan.graph, previous->graph, previous->routing).escape_trees();
  if (previous->vl_count > plan.vl_count) old.scheme = previous->routing.layering.scheme;
  return old;
}

bool only_grow(std::span<const EscapeTree> old_trees, std::span<const EscapeTree> trees) {
  return std::ranges::equal(old_trees, trees, [](const EscapeTree& old, const EscapeTree& tree) {
    return std::ranges::equal(old.contains, tree.contains, std::less_equal{});
  });
}

}  // namespace

Traffic traffic_of(const Plan& plan) {
  return {.unasked_sls = plan.layer_count == 1 ? SlSet{0xffff} : SlSet{0},
          .deliberate_drops = plan.lanes.deliberate_drops()};
}

UpdateSchedule diff(const Past& past, const Plan& plan) {
  if (past.held == nullptr) return {};
  const EntryChanges changes = count_changes(*past.held, plan.tables.forwarding);
  const auto unproved = [&](Hazard hazard, UpdateVerdict refutation = {}) {
    return UpdateSchedule{
        {.changes = changes, .hazard = hazard, .refutation = std::move(refutation)}};
  };
  if (!past.all_read) return unproved(Hazard::Unreadable);
  const Layering old = old_layering(past.previous, plan);
  // Any mix is then a part of the new tables.
  if (changes.moved == 0 && only_grow(old.escape_trees, plan.routing.layering.escape_trees))
    return {{changes}};
  if (changes_sls(past.previous, plan)) return unproved(Hazard::SlsChange);

  const unsigned threads = thread_count(plan.request);
  auto found = schedule_writes(plan.graph, *past.held, old, plan.routing, threads);
  if (const auto* failure = std::get_if<NoSafeOrder>(&found)) {
    return unproved(*failure == NoSafeOrder::OldTablesLoop ? Hazard::OldTablesLoop
                                                           : Hazard::NoOrderFound);
  }
  auto& [kept_trees, batches] = std::get<OrderedWrites>(found);
  Transition transition{.changes = changes,
                        .prunes_multicast = kept_trees != old.escape_trees,
                        .lanes_last = old.scheme != plan.routing.layering.scheme};
  const Tables tables{past.held->shared(), plan.tables.path_sls,
                      transition.lanes_last ? past.previous->lanes.sl2vl(plan.fabric, plan.graph)
                                            : plan.tables.sl2vl,
                      multicast_trees(plan.graph, plan.lanes, kept_trees)};
  UpdateVerdict verdict =
      check_update(plan.fabric, plan.graph, tables, batches, traffic_of(plan), threads,
                   transition.lanes_last ? nullptr : plan.verdict.proof.get());
  if (!verdict.sound()) return unproved(Hazard::Refuted, std::move(verdict));
  for (const Batch& batch : batches) transition.batch_sizes.push_back(batch.size());
  return {std::move(transition), std::move(kept_trees), std::move(batches)};
}

}  // namespace osmlash
