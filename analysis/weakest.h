// Ranks the cables between switches by what their loss would cost.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/assessment.h"

namespace osmlash {

// The fabric after one cable has failed and the routing has been repaired.
struct CableLoss {
  LinkId link{};
  std::uint64_t cut_off_pairs = 0;
  double bandwidth = 0;  // of random pairs; after a split, at most what the pairs left had before
  std::uint64_t max_load = 0;
  std::vector<PortRef> cut_off_hosts{};  // those on the smaller side
};

struct WeakestCables {
  std::size_t tried = 0;
  std::vector<CableLoss> worst_first;
  double intact_bandwidth = 0;
};

// Each trial costs a repair, so on a large fabric only the likeliest cables are tried, but at least
// `count`. The assessment is of a plan. The request has no jobs, so all figures are of the usual
// routes.
WeakestCables find_weakest(const Assessment& intact, const PlanRequest& request, std::size_t count);

}  // namespace osmlash
