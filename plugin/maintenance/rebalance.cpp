#include "plugin/maintenance/rebalance.h"

#include <fmt/core.h>

#include "engine/update.h"
#include "verify/metrics.h"

namespace osmlash {
namespace {

RebalancePreview::Figures figures_of(const Plan& plan) {
  const Metrics metrics = measure(plan.graph, plan.tables, thread_count(plan.request));
  return {plan.protects(), plan.vl_count,     plan.layer_count,
          metrics.stretch, metrics.bandwidth, metrics.max_load};
}

}  // namespace

bool take_rebalance_file(const Daemon& daemon) {
  const std::filesystem::path file = daemon.cache_file("osmlash-rebalance");
  std::error_code failure;
  if (!exists(symlink_status(file, failure))) return false;
  if (remove(file, failure)) return true;
  // It would ask again at every sweep.
  daemon.warn(fmt::format("no rebalance, since {} cannot be removed: {}", file.string(),
                          failure.message()));
  return false;
}

bool options_need_rebalance(const Plan& plan, const PlanRequest& request) {
  const PlanRequest& old = plan.request;
  const bool is_any_sl_already =
      request.clients.value_or(Clients::AnySl) == Clients::AnySl && plan.layer_count == 1;
  if (request.clients != old.clients && !is_any_sl_already) return true;
  // A limit matters only where the routing reaches it.
  return request.max_vls < old.max_vls
             ? request.max_vls < plan.vl_count
             : request.max_vls > old.max_vls && old.max_vls <= plan.vl_count;
}

RebalancePreview preview_rebalance(const Plan& plan) {
  const auto fresh = make_plan(plan.fabric, plan.request);
  return {figures_of(plan), figures_of(*fresh),
          count_changes(plan.graph, plan.tables.forwarding, fresh->graph, fresh->tables.forwarding),
          plan.tables.path_sls != fresh->tables.path_sls &&
              std::max(plan.layer_count, fresh->layer_count) > 1};
}

}  // namespace osmlash
