// Tells operators and their monitoring how the subnet stands. docs/files.md lists the fields.
#pragma once

#include <functional>
#include <memory>

#include "plugin/opensm/feature.h"
#include "plugin/status/status_format.h"

namespace osmlash {

// `routing` is called on the sweeper thread only.
// This feature must hear of each event after the engine has.
std::unique_ptr<Feature> make_status_writer(const Daemon& daemon,
                                            std::function<RoutingStatus()> routing);

}  // namespace osmlash
