// Where the state of subnets is stored. Each OpenSM writes a file of its own, and reads the newest
// one that is of its subnet. So those of two subnets keep apart, and a standby follows its master.
#pragma once

#include "controller/state_document.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

// Null if there is none. Logs the files that it ignores. If our own file is of another subnet, it
// is set aside for the OpenSM of that one. The caller does not hold the subnet's lock.
std::shared_ptr<const StateDocument> load_state(const Daemon& daemon);
// Throws std::system_error.
void store_state(const Daemon& daemon, const StateDocument& document);

}  // namespace osmlash
