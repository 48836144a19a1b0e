#include "plugin/routing/plan_keeper.h"

#include <utility>

#include "base/parallel.h"
#include "engine/update.h"
#include "plugin/routing/plan_log.h"
#include "plugin/routing/publish.h"
#include "plugin/routing/routing_files.h"
#include "routing/repair/matching.h"

namespace osmlash {

void PlanKeeper::route(const Fabric& fabric, const PlanRequest& request, bool rebalance) {
  osm_subn_t& subnet = daemon_.osm.subn;
  std::shared_ptr<const Baseline> baseline;
  if (!rebalance) baseline = trusted_ ? plan_->baseline : load_baseline(daemon_, fabric, request);

  std::unique_ptr<Plan> plan;
  // New hop tables are larger than all our data, so they wait for the memory that routing frees.
  const std::size_t threads = plan_ ? std::min(thread_count(request), 2U) : 1;
  run_in_parallel(threads, [&](std::size_t thread) {
    if (thread == 0) {
      plan = update(
          fabric, request, {baseline.get(), plan_.get()},
          [&](const Plan& next, const UpdateSchedule&) { publish_forwarding(subnet, next); });
    }
    if (thread + 1 == threads) publish_hops(subnet, SwitchGraph(fabric));
  });
  log_plan(daemon_, *plan, plan_.get());
  const EntryChanges& changes = plan->diagnostics.changes;
  unstored_ = unstored_ || !trusted_ || !plan->repaired() ||
              !Matching(plan->graph, plan_->graph).same_cabling() ||
              (plan->layer_count > 1 && changes.moved + changes.added > 0);
  plan_ = std::move(plan);
  trusted_ = true;
}

void PlanKeeper::store() {
  if (!unstored_ || !plan_->baseline) return;
  try {
    store_baseline(daemon_, *plan_->baseline);
    unstored_ = store_failed_ = false;
  } catch (const std::exception& problem) {
    if (std::exchange(store_failed_, true)) return;
    daemon_.warn(std::string(problem.what()) + "; a restart may change SLs");
  }
}

}  // namespace osmlash
