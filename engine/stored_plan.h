// What a restarted subnet manager needs to give the same SLs as before. A full routing depends only
// on the fabric, but a repaired one also depends on its history.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "engine/plan.h"

namespace osmlash {

inline constexpr unsigned stored_plan_version = 1;

// A plan with one layer has no SLs to keep, so only its fabric is stored.
std::string encode_plan(const Plan& plan, const PlanRequest& request);

struct StoredPlan {
  std::unique_ptr<Plan> plan;  // fit only to be repaired, and that only if it has several layers
  unsigned max_vls = 0;
  Clients clients{};
};

// Throws if the bytes are damaged or of an unknown version.
StoredPlan decode_plan(std::string_view bytes);

// Routes like complete_plan, but with the stored SLs if the options are the same and the cabling
// nearly so. Returns whether it used them.
bool resume_plan(Plan& plan, const PlanRequest& request, const StoredPlan& stored);

}  // namespace osmlash
