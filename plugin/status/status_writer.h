// Tells operators and their monitoring how the subnet stands. docs/files.md lists the fields.
#pragma once

#include <functional>
#include <memory>

#include "engine/plan.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

// `current_plan` is called on the sweeper thread only, and gives null while another engine routes.
// This feature must hear of each event after the engine has.
std::unique_ptr<Feature> make_status_writer(const Daemon& daemon,
                                            std::function<const Plan*()> current_plan);

}  // namespace osmlash
