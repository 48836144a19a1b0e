// When to route afresh, and what that would gain.
#pragma once

#include "engine/plan.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

// Whether osmlash-rebalance was in the cache folder. It is removed, or else the log says why not.
bool take_rebalance_file(const Daemon& daemon);

// Whether the options have changed in a way that no repair of the plan can follow.
bool options_need_rebalance(const Plan& plan, const PlanRequest& request);

struct RebalancePreview {
  struct Figures {
    Clients clients{};
    unsigned vls = 0;
    unsigned sls = 0;
    double stretch = 1;
    double bandwidth = 0;
    std::uint64_t busiest_link = 0;
  };
  Figures now;
  Figures after;
  EntryChanges changes;
  bool changes_sls = false;
};

// Takes as long as a full routing, and needs no lock.
RebalancePreview preview_rebalance(const Plan& plan);

}  // namespace osmlash
