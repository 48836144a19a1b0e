// Holds the plan in force, and what the next one starts from.
#pragma once

#include <chrono>
#include <memory>

#include "engine/update.h"
#include "plugin/opensm/feature.h"
#include "plugin/routing/held_tables.h"

namespace osmlash {

class PlanKeeper {
 public:
  explicit PlanKeeper(const Daemon& daemon) : daemon_(daemon) {}

  // Null before the first routing. It changes only under the subnet's exclusive lock.
  const Plan* current() const { return plan_.get(); }
  // For a thread that goes on reading the plan after it has released the lock.
  std::shared_ptr<const Plan> share() const { return plan_; }

  // Makes the next plan and applies it, or throws and keeps the old one. The caller holds the lock.
  void route(const RoutedFabric& seen, const PlanRequest& request, const HeldTables::Entries& held,
             bool rebalance, const Apply& apply);
  // The current plan's schedule has been carried out. Returns whether the escape trees are new.
  bool note_sent();
  // Another subnet manager may have written both the switches' tables and the stored baseline.
  void distrust() { trusted_ = false; }
  // Writes the baseline and the rank order if they have changed.
  void store();

 private:
  using Clock = std::chrono::steady_clock;

  const Daemon& daemon_;
  std::shared_ptr<const Plan> plan_;
  std::shared_ptr<const Plan> sent_;
  std::weak_ptr<const Baseline> stored_;
  std::weak_ptr<const Baseline> ranked_;
  Phase phase_ = Phase::Running;
  Clock::time_point phase_end_;
  bool trusted_ = false;
  bool store_failed_ = false;
};

}  // namespace osmlash
