// All that a master stores of its subnet. docs/stored-files.md has the format.
#pragma once

#include "engine/baseline.h"
#include "maintenance/maintenance.h"

namespace osmlash {

struct StateDocument {
  std::uint64_t generation =
      0;          // of two documents of a subnet, the higher is the newer; 0 before version 3
  Guid author{};  // the master's port
  SharedBaseline baseline;  // null if a file of version 1 has no routes
  MaintenanceState maintenance;
  bool had_jobs = false;  // routes have followed jobs since the baseline was made
};

bool shares_a_switch(const StateDocument& document, std::span<const Guid> switches);

std::string encode(const StateDocument& document);
// Throws if the bytes are damaged or of an unknown version. Older versions have only a baseline.
StateDocument decode_state(std::string_view bytes);

}  // namespace osmlash
