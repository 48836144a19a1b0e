#include "plugin/routing/plan_keeper.h"

#include <utility>

#include "plugin/routing/plan_log.h"
#include "plugin/routing/routing_files.h"
#include "plugin/routing/tree_files.h"

namespace osmlash {

void PlanKeeper::route(const RoutedFabric& seen, const PlanRequest& request,
                       const HeldTables::Entries& held, bool rebalance, const Apply& apply) {
  if (!trusted_) {
    sent_ = nullptr;
    phase_ = Phase::JustStarted;
    phase_end_ = Clock::now() + limits::boot_window;
  }
  if (Clock::now() > phase_end_) phase_ = Phase::Running;
  Past past{.previous = sent_.get(),
            .held = held.forwarding ? &*held.forwarding : nullptr,
            .all_read = held.all_read,
            .phase = phase_};
  if (!rebalance && trusted_) past.baseline = plan_->baseline;
  if (!rebalance && !trusted_) {
    const StoredRouting stored = load_baseline(daemon_, seen.fabric, request);
    past.baseline = stored.baseline;
    past.may_adopt = past.held != nullptr && !stored.has_other_options;
    // A known fabric with traffic on it is not booting, however much it has grown over the years.
    if (past.baseline && past.held != nullptr) past.phase = phase_ = Phase::Running;
  }

  std::shared_ptr<const Plan> plan = update(seen, request, past, apply);
  const std::shared_ptr<const Plan> before = std::exchange(plan_, std::move(plan));
  trusted_ = true;
  if (plan_->diagnostics.outgrew_baseline) {
    phase_ = Phase::Booting;
    phase_end_ = Clock::now() + limits::boot_window;
  }
  daemon_.guarded("logging the routing", [&] { log_plan(daemon_, *plan_, before.get()); });
}

bool PlanKeeper::note_sent() {
  const std::shared_ptr<const Plan> before = std::exchange(sent_, plan_);
  return !before || before->routing.layering.escape_trees != plan_->routing.layering.escape_trees;
}

void PlanKeeper::store() {
  const SharedBaseline& baseline = plan_->baseline;
  if (!baseline) return;
  if (plan_->routing.is_fat_tree && std::exchange(ranked_, baseline).lock() != baseline) {
    daemon_.guarded("writing the rank order", [&] { write_rank_order(daemon_, *plan_); });
  }
  if (stored_.lock() == baseline) return;
  try {
    store_baseline(daemon_, *baseline);
    stored_ = baseline;
    store_failed_ = false;
  } catch (const std::exception& problem) {
    if (std::exchange(store_failed_, true)) return;
    daemon_.warn(std::string(problem.what()) +
                 "; a restart may change SLs, and forgets what is down");
  }
}

}  // namespace osmlash
