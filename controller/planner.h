// Chooses the next plan and its schedule, and remembers what the one after that starts from.
#pragma once

#include "controller/device_record.h"
#include "controller/state_document.h"
#include "engine/succession.h"
#include "engine/update.h"

namespace osmlash {

// What is asked of one routing.
struct Intent {
  PlanRequest request{};
  std::vector<PortRef> avoided_anyway{};  // if no planned change is made
  std::shared_ptr<const JobRoutes> job_routes{};
  std::map<Guid, std::set<Table>> bypassed{};
  const PathSls* sls_in_effect = nullptr;
  bool rebalance = false;
  bool force = false;          // a planned change may take routes away for a moment
  bool is_urgent = false;      // what was refused before is not tried again now
  bool has_parts_out = false;  // on purpose, plugged in or not
  WallTime now{};
};

class Planner {
 public:
  Planner() = default;
  // For a new master.
  Planner(const StateDocument* stored, WallTime now, Solve solver);

  bool is_new_master() const { return plan_ == nullptr; }
  // Once, before the first plan, if the switches carry traffic.
  Succession succeed(const Subnet& subnet, const PlanRequest& request, const TablesFound& found);
  // Throws, and then keeps the plan that it has.
  Schedule plan(const Subnet& subnet, DeviceRecord& record, const ForwardingTables* in_force,
                Intent intent);
  // Counts the baseline's loads now, so that no repair keeps traffic waiting for that.
  void prepare_for_repair() const;

  const std::shared_ptr<const Plan>& current() const { return plan_; }
  const SharedBaseline& baseline() const { return baseline_; }
  bool had_jobs() const { return had_jobs_; }
  // Why the last plan lacks a change that was asked for; or empty.
  const std::string& refusal() const { return refusal_; }

 private:
  ScheduledPlan attempt(const Subnet& subnet, DeviceRecord& record,
                        const ForwardingTables* in_force, const Intent& intent) const;
  Intent without_planned_changes(const Subnet& subnet, Intent intent) const;

  Solve solver_ = solve;
  SharedBaseline baseline_;
  std::shared_ptr<const Plan> plan_;
  bool had_jobs_ = false;
  std::string refusal_;
  Phase phase_ = Phase::Running;
  WallTime phase_end_{};
  // Until the first plan.
  std::shared_ptr<const MaintenanceState> as_stored_;
  std::shared_ptr<const Plan> as_left_;  // if it explains the tables
  std::optional<NotAdoptable::Reason> not_adopted_;
  bool has_adopted_ = false;
  bool is_upgrade_ = false;  // an earlier release stored the state
};

}  // namespace osmlash
