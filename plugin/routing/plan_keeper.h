// Holds the plan in force and makes the next one.
#pragma once

#include <memory>

#include "engine/plan.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

class PlanKeeper {
 public:
  explicit PlanKeeper(const Daemon& daemon) : daemon_(daemon) {}

  // Null before the first routing. It changes only under the subnet's exclusive lock.
  const Plan* current() const { return plan_.get(); }
  // For a thread that goes on reading the plan after it has released the lock.
  std::shared_ptr<const Plan> share() const { return plan_; }

  // Routes the subnet and fills OpenSM's tables, or throws and keeps the old plan. The caller holds
  // the lock.
  void route(const Fabric& fabric, const PlanRequest& request, bool rebalance);
  // The next routing starts from the stored plan, which another subnet manager may have written.
  void distrust() { trusted_ = false; }
  // Writes the plan to the cache folder if it has changed.
  void store();

 private:
  const Daemon& daemon_;
  std::shared_ptr<const Plan> plan_;
  bool trusted_ = false;
  bool unstored_ = false;
  bool store_failed_ = false;
};

}  // namespace osmlash
