#pragma once

#include "verify/dependency_graph.h"

namespace osmlash::verify {

// A short cycle, without witnesses, or nothing.
std::vector<LoopStep> find_credit_loop(const DependencyGraph& dependencies);

}  // namespace osmlash::verify
