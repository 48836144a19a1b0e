// The way from the tables that the switches hold to a plan's.
#pragma once

#include "engine/plan.h"
#include "fabric/batch.h"

namespace osmlash {

// SL2VL goes first, unless the transition says otherwise. Multicast then shrinks to the kept trees,
// the batches go out one after another, and last of all multicast gets the plan's trees. Without
// batches, the plan's entries may be written in any order, or no order is safe.
struct UpdateSchedule {
  Transition transition;
  std::vector<EscapeTree> kept_trees{};
  std::vector<Batch> batches{};
};

// The checker has proved it, unless it names a hazard.
UpdateSchedule diff(const Past& past, const Plan& plan);

// What a check of the plan's tables must assume.
Traffic traffic_of(const Plan& plan);

}  // namespace osmlash
