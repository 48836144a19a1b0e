#include "routing/jobs/forecast.h"

#include <algorithm>
#include <cmath>
#include <numeric>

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

float JobTimes::delay_beyond(const JobTimes& before) const {
  const auto excess = [](float now, float was) {
    return std::max(0.0F, now / was - tuning::tolerated_slowdown);
  };
  return std::inner_product(by_slot.begin(), by_slot.end(), before.by_slot.begin(),
                            excess(pairwise(), before.pairwise()), std::plus{}, excess);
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

// A link is shared by flows, not by rates. While all can have their rate that is the same. Once
// links are full, the many slow flows of a large job take more than the few fast ones of a small.
std::vector<JobWeights> weights_of(const JobTraffic& traffic, const std::vector<JobTimes>& times) {
  std::vector<JobWeights> weights(times.size(), {0, 0});
  for (const Communicator& communicator : traffic.communicators) {
    const auto size = static_cast<float>(communicator.receivers.size());
    JobWeights& job = weights[communicator.job];
    job = {std::max(job.urgency, std::sqrt(size / (1 + times[communicator.job].collisions))),
           std::max(job.bulk, static_cast<float>(communicator.group_size))};
  }
  float receivers = 0;
  float urgency = 0;
  float flows = 0;
  float flood_time = 0;
  for (const Communicator& communicator : traffic.communicators) {
    const auto size = static_cast<float>(communicator.receivers.size());
    receivers += size;
    urgency += size * weights[communicator.job].urgency;
    flows += size * weights[communicator.job].bulk;
    flood_time += size * times[communicator.job].flood();
  }
  const float fullness =
      std::clamp(flood_time / receivers - tuning::full_flood_time, 0.0F, tuning::max_fullness);
  for (JobWeights& job : weights) {
    job.urgency =
        std::clamp(job.urgency * receivers / urgency, 1 / tuning::max_urgency, tuning::max_urgency);
    job.bulk = std::pow(job.bulk * receivers / flows, fullness);
  }
  return weights;
}

}  // namespace osmlash
