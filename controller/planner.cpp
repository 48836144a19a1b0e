#include "controller/planner.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/job_routes.h"
#include "fabric/avoid.h"

namespace osmlash {
namespace {

// Whether no repair can follow the options.
bool options_need_full_routing(const Baseline& baseline, const PlanRequest& request) {
  const LayerScheme& scheme = baseline.routing.layering.scheme;
  if (request.clients == Clients::PathSl
          ? baseline.origin.clients != Clients::PathSl && scheme.count == 1
          : scheme.count > 1)
    return true;
  // A limit matters only where the routing reaches it.
  return request.max_vls < scheme.vl_count() || (request.max_vls > baseline.origin.max_vls &&
                                                 baseline.origin.max_vls <= scheme.vl_count());
}

// Hosts count as present, since their coming and going is not stored.
Plan plan_as_left(const MaintenanceState& state, const SharedBaseline& baseline,
                  PlanRequest request) {
  Fabric fabric = state.inventory.known();
  for (const PortRef at : state.inventory.missing()) {
    if (!part_at(state.inventory.known(), at).is_at_host()) fabric.disconnect(at);
  }
  request.avoided = state.avoided;
  request.jobs.clear();
  return solve(RoutedFabric(std::move(fabric)), request, Method::Repair, {baseline});
}

void doubt(const SwitchGraph& graph, const Intent& intent, Table table,
           std::vector<SwitchId>& unknown) {
  for (const auto& [guid, tables] : intent.bypassed) {
    if (tables.contains(table) && graph.find(guid) != no_switch)
      unknown.push_back(graph.find(guid));
  }
  std::ranges::sort(unknown);
  unknown.erase(std::unique(unknown.begin(), unknown.end()), unknown.end());
}

// Counts all its jobs as routed. Those that are not `served` are then searched again, together.
void mark_jobs(Plan& plan, std::vector<Job> served) {
  if (!plan.job_routes) return;
  const JobRoutes& kept = *plan.job_routes;
  plan.job_routes = std::make_shared<JobRoutes>(
      JobRoutes{std::move(served), kept.forwarding.shared(), kept.order, plan.request.jobs});
}

}  // namespace

Planner::Planner(const StateDocument* stored, WallTime now, Solve solver)
    : solver_(solver), phase_(Phase::JustStarted), phase_end_(now + limits::boot_window) {
  if (stored == nullptr || !stored->baseline) return;
  baseline_ = stored->baseline;
  had_jobs_ = stored->had_jobs;
  is_upgrade_ = stored->generation == 0;
  as_stored_ = std::make_shared<const MaintenanceState>(stored->maintenance);
}

Succession Planner::succeed(const Subnet& subnet, const PlanRequest& request,
                            const TablesFound& found) {
  if (as_stored_) as_left_ = std::make_shared<Plan>(plan_as_left(*as_stored_, baseline_, request));
  Succession succession = osmlash::succeed(subnet.seen, request, found, as_left_.get(), had_jobs_);
  has_adopted_ = succession.baseline && succession.baseline != baseline_;
  not_adopted_ = succession.not_adopted;
  // Tables that cannot be kept may still have been on their way to the stored ones.
  if (has_adopted_ || !baseline_) {
    baseline_ = succession.baseline;
    as_stored_ = nullptr;
    as_left_ = nullptr;
  }
  // Traffic runs on tables that are worth keeping, so the fabric is not booting.
  if (as_left_ || succession.baseline) phase_ = Phase::Running;
  return succession;
}

ScheduledPlan Planner::attempt(const Subnet& subnet, DeviceRecord& record,
                               const ForwardingTables* in_force, const Intent& intent) const {
  const bool is_kept =
      baseline_ && !intent.rebalance && !options_need_full_routing(*baseline_, intent.request);
  const Past past{is_kept ? baseline_ : nullptr, plan_.get(), in_force, intent.job_routes,
                  in_force == nullptr,           phase_};
  if (in_force == nullptr) {
    // No port passes data until all of this has landed.
    ScheduledPlan first{checked_plan(subnet.seen, intent.request, past, solver_), {}};
    record.manage_lanes_for(*first.plan);
    first.steps.emplace_back(WriteSl2Vl{first.plan->tables.sl2vl});
    first.steps.emplace_back(WriteTables{first.plan->tables.forwarding.shared()});
    return first;
  }
  const auto known_for = [&](const Plan& plan) {
    record.manage_lanes_for(plan);
    TablesInForce known = record.in_force(subnet, in_force->shared(), plan);
    doubt(plan.graph, intent, Table::Forwarding, known.unknown_forwarding);
    doubt(plan.graph, intent, Table::Sl2Vl, known.unknown_sl2vl);
    if (intent.sls_in_effect != nullptr) {
      known.tables.path_sls = *intent.sls_in_effect;
    } else if (as_left_ && !plan.repaired()) {
      known.tables.path_sls = as_left_->tables.path_sls;
    } else if (as_left_ || known.tables.sl2vl == plan.tables.sl2vl) {
      known.tables.path_sls = plan.tables.path_sls;
    }
    return known;
  };
  return scheduled_plan(subnet.seen, intent.request, past, known_for, as_left_.get(), solver_);
}

void Planner::prepare_for_repair() const {
  if (baseline_ && plan_) baseline_->loads(thread_count(plan_->request));
}

Intent Planner::without_planned_changes(const Subnet& subnet, Intent intent) const {
  intent.rebalance = false;
  intent.request.avoided = avoidable_cables(subnet.seen.fabric, intent.avoided_anyway);
  intent.request.max_vls = baseline_->origin.max_vls;
  intent.request.clients =
      baseline_->routing.layering.scheme.count > 1 ? Clients::PathSl : Clients::AnySl;
  intent.job_routes = nullptr;
  return intent;
}

Schedule Planner::plan(const Subnet& subnet, DeviceRecord& record, const ForwardingTables* in_force,
                       Intent intent) {
  if (intent.now > phase_end_) phase_ = Phase::Running;
  const bool stays_refused = !refusal_.empty() && intent.is_urgent && !intent.force && baseline_;
  ScheduledPlan chosen = attempt(subnet, record, in_force,
                                 stays_refused ? without_planned_changes(subnet, intent) : intent);
  std::string refusal = stays_refused ? refusal_ : "";
  if (chosen.withdrawn() > 0 && baseline_ && !intent.force) {
    Intent modest = without_planned_changes(subnet, intent);
    ScheduledPlan other = attempt(subnet, record, in_force, modest);
    if (other.withdrawn() > 0 && !std::exchange(modest.request.jobs, {}).empty())
      other = attempt(subnet, record, in_force, modest);
    if (other.withdrawn() < chosen.withdrawn()) {
      refusal = fmt::format(
          "a planned change is not made, since {} LIDs would lose their routes for a moment; "
          "repeat its command with --force, or run `osmlash rebalance --force`",
          chosen.withdrawn());
      chosen = std::move(other);
    }
  }
  Diagnostics& diagnostics = chosen.plan->diagnostics;
  diagnostics.not_adopted = not_adopted_;
  if (has_adopted_ && chosen.plan->repaired()) diagnostics.method = Method::Adopt;
  // Drains and holds pass, and a full routing would not undo what they cost.
  const bool was_advised = plan_ && plan_->diagnostics.rebalance_advised && chosen.plan->repaired();
  if (intent.has_parts_out && !was_advised) diagnostics.rebalance_advised = false;
  if (diagnostics.outgrew_baseline) {
    phase_ = Phase::Booting;
    phase_end_ = intent.now + limits::boot_window;
  }
  // Whatever a search would gain, an upgrade must not disturb the jobs that run through it.
  if (std::exchange(is_upgrade_, false) && in_force != nullptr)
    mark_jobs(*chosen.plan, chosen.plan->request.jobs);
  if (intent.rebalance && refusal.empty() && in_force != nullptr) mark_jobs(*chosen.plan, {});
  plan_ = std::move(chosen.plan);
  had_jobs_ =
      !plan_->request.jobs.empty() || (had_jobs_ && plan_->diagnostics.method == Method::Repair);
  if (plan_->baseline) baseline_ = plan_->baseline;
  refusal_ = std::move(refusal);
  as_stored_ = nullptr;
  as_left_ = nullptr;
  not_adopted_.reset();
  has_adopted_ = false;
  return std::move(chosen.steps);
}

}  // namespace osmlash
