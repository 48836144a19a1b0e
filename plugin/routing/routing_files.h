// Where routings are stored. Each OpenSM writes a file of its own, and reads the newest one that is
// of its subnet. So those of two subnets keep apart, and a standby follows its master.
#pragma once

#include <filesystem>
#include <optional>

#include "engine/stored_plan.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

std::filesystem::path own_routing_file(const Daemon& daemon);

struct FoundRouting {
  std::filesystem::path file;
  StoredPlan stored;
};

// Logs the files that it cannot read. If our own file is of another subnet, it is set aside for the
// OpenSM of that one.
std::optional<FoundRouting> find_stored_routing(const Daemon& daemon, const Fabric& fabric);

}  // namespace osmlash
