// The search's own quick estimate of how long each job's collectives take.
#pragma once

#include "routing/jobs/sender_tree.h"

namespace osmlash {

// 1 is the time at the adapters' full rate.
struct JobTimes {
  std::array<float, slot_count> by_slot{1, 1, 1, 1, 1, 1, 1, 1};
  float collisions = 0;  // in a step of its slowest pairwise all-to-all

  float flood() const { return by_slot[raw(Slot::AllToAll)]; }
  float pairwise() const;
  // The sum over all patterns.
  double speed() const;
  bool is_ideal() const;
  // What passes the tolerated slowdown, summed over all patterns.
  float delay_beyond(const JobTimes& before) const;
};

// By job. It changes the focus of the prices, and what the tree views.
std::vector<JobTimes> forecast(const JobTraffic& traffic, LinkPrices& prices, SenderTree& tree);

// Raises the times to those of the receiver's movable flows that need a link each. Returns whether
// any of these is slow.
bool time_rings(const JobTraffic& traffic, const LinkPrices& prices, SenderTree& tree,
                const Receiver& to, std::vector<JobTimes>& times);

// By job; about 1.
std::vector<JobWeights> weights_of(const JobTraffic& traffic, const std::vector<JobTimes>& times);

}  // namespace osmlash
