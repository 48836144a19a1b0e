#pragma once

#include <vector>

#include "fabric/ids.h"

namespace osmlash {

// The ports of a running job. The n-th adapters of its servers form a rail, in the order of their
// ranks, and talk only among themselves.
struct Job {
  std::vector<std::vector<Guid>> rails;
  auto operator<=>(const Job&) const = default;
};

}  // namespace osmlash
