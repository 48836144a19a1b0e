// Slurm's topology.conf, for its topology/tree plugin.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fabric/switch_graph.h"

namespace osmlash {

struct SlurmTopology {
  std::string text;
  std::vector<std::string> warnings;  // a sentence each, about what is left out
};

// Each server is on one leaf, and each switch has one parent. With `slurm_nodes`, only those
// servers are listed, in that spelling; else all, without their domains. A name with a character
// that means something to Slurm is left out.
SlurmTopology slurm_topology(const Fabric& fabric, const SwitchGraph& graph,
                             const std::optional<std::vector<std::string>>& slurm_nodes);

}  // namespace osmlash
