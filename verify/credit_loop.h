#pragma once

#include "verify/dependency_graph.h"

namespace osmlash::verify {

// A short cycle, without witnesses, or nothing. `acyclic` are the bits() that the graph started
// from, if those are known to have no cycle.
std::vector<LoopStep> find_credit_loop(const DependencyGraph& dependencies,
                                       std::span<const std::uint64_t> acyclic = {});

}  // namespace osmlash::verify
