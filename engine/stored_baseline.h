// What a restarted subnet manager needs to give the same SLs as before. A full routing depends only
// on the fabric, but a repaired one also depends on its history.
#pragma once

#include <string>
#include <string_view>

#include "engine/plan.h"

namespace osmlash {

inline constexpr unsigned stored_version = 1;

// A routing with one layer has no SLs to keep, so only its fabric is stored.
std::string encode_baseline(const Baseline& baseline);
// Throws if the bytes are damaged or of an unknown version.
Baseline decode_baseline(std::string_view bytes);

// Whether it has SLs to keep, the options are the same, and the cabling is nearly so.
bool can_resume(const Baseline& stored, const SwitchGraph& graph, const PlanRequest& request);

}  // namespace osmlash
