// The files that sites bring from ftree, and the one that it writes for them.
#pragma once

#include "engine/plan.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

// Leaves out a file that cannot be read, and adds a sentence on it to `problems`.
TreeHints read_tree_files(const osm_subn_opt_t& options, std::vector<std::string>& problems);

// Writes opensm-ftree-ca-order.dump. Throws std::system_error.
void write_rank_order(const Daemon& daemon, const Plan& plan);

}  // namespace osmlash
