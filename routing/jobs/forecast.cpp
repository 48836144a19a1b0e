#include "routing/jobs/forecast.h"

#include <algorithm>
#include <cmath>

namespace osmlash {

// A step waits for its slowest flow, so its first collision costs most. Further ones are mostly on
// other links.
float JobTimes::pairwise() const { return 1 + std::log1p(2 * collisions) / 2; }

double JobTimes::speed() const {
  double sum = 1 / pairwise();
  for (const float time : by_slot) sum += 1 / time;
  return sum;
}

bool JobTimes::is_ideal() const { return collisions == 0 && std::ranges::max(by_slot) == 1; }

bool JobTimes::keeps_pace_of(const JobTimes& before) const {
  const auto tolerable = [](float now, float was) {
    return now <= was * tuning::tolerated_slowdown;
  };
  return tolerable(pairwise(), before.pairwise()) &&
         std::ranges::equal(by_slot, before.by_slot, tolerable);
}

std::vector<JobTimes> forecast(const JobTraffic& traffic, LinkPrices& prices, SenderTree& tree) {
  std::vector<JobTimes> times(traffic.job_sizes.size());
  for (const Communicator& communicator : traffic.communicators) {
    float collisions = 0;
    prices.focus_on(communicator, 1);
    tree.for_each_hop(traffic, communicator, [&](const Bundle& bundle, LinkId link) {
      collisions += prices.own_collisions(bundle, link);
      prices.add_own(bundle, link, 1);
      auto& by_slot = times[bundle.job].by_slot;
      for (const unsigned slot : SlotsIn{bundle.slots()}) {
        by_slot[slot] = std::max(by_slot[slot], prices.busy(slot, link));
      }
    });
    float& worst = times[communicator.job].collisions;
    worst = std::max(worst, collisions + prices.other_collisions());
  }
  return times;
}

bool time_rings(const JobTraffic& traffic, const LinkPrices& prices, SenderTree& tree,
                const Receiver& to, std::vector<JobTimes>& times) {
  bool is_slow = false;
  if (to.rings > 0) tree.view(to);
  for (const Bundle& bundle : traffic.laid_bundles(to).first(to.rings)) {
    for (const unsigned slot : SlotsIn{bundle.is_movable ? bundle.sparse_slots & ring_slots : 0}) {
      float time = 1;
      tree.for_each_link(bundle,
                         [&](LinkId link) { time = std::max(time, prices.busy(slot, link)); });
      is_slow = is_slow || time > 1;
      times[bundle.job].by_slot[slot] = std::max(times[bundle.job].by_slot[slot], time);
    }
  }
  return is_slow;
}

std::vector<float> urgencies_of(const JobTraffic& traffic, const std::vector<JobTimes>& times) {
  std::vector<float> urgencies(times.size(), 1);
  float sum = 0;
  float receivers = 0;
  for (const Communicator& communicator : traffic.communicators) {
    const auto size = static_cast<float>(communicator.receivers.size());
    float& urgency = urgencies[communicator.job];
    urgency = std::sqrt(size / (1 + times[communicator.job].collisions));
    sum += size * urgency;
    receivers += size;
  }
  for (float& urgency : urgencies) {
    urgency = std::clamp(urgency * receivers / sum, 1 / tuning::max_urgency, tuning::max_urgency);
  }
  return urgencies;
}

}  // namespace osmlash
