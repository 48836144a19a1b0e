// How a job lies on the leaves, and how it could.
#pragma once

#include "diagnosis/scene.h"

namespace osmlash::diagnosis {

// Of the job's first rail.
struct Spread {
  std::size_t servers = 0;
  std::size_t leaves = 0;
  std::size_t runs = 0;  // of ranks that follow each other on one leaf
  std::size_t fewest_leaves = 0;
  Job packed{};  // in rank order on whole leaves; without rails unless it is scattered

  bool is_scattered() const { return runs > fewest_leaves; }
};

std::vector<Spread> spreads_of(const Scene& scene);

Cause blame_placement(const Spread& spread, double cost);

}  // namespace osmlash::diagnosis
