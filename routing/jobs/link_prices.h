// The loads on the links, and what one more bundle on a link adds to the time of all collectives.
#pragma once

#include <algorithm>
#include <bit>

#include "routing/jobs/traffic.h"
#include "routing/jobs/tuning.h"

namespace osmlash {

struct JobWeights {
  float urgency = 1;  // how much it minds a collision
  float bulk = 1;     // how much its load counts in a flood
};

class LinkPrices {
 public:
  explicit LinkPrices(const JobTraffic& traffic);

  // `sign` is 1 or -1.
  void add_load(const Bundle& bundle, LinkId link, float sign);
  // By job. All bundles must then be passed to add_weighted.
  void set_weights(std::vector<JobWeights> by_job);
  void add_weighted(const Bundle& bundle, LinkId link, float sign) {
    const JobWeights& weights = weights_[bundle.job];
    links_[link].urgent_load += sign * weights.urgency * bundle.all_to_all();
    links_[link].bulk += sign * weights.bulk * bundle.all_to_all();
  }
  // Until the weights are set again, the link costs as if others loaded it this much more.
  void deter(LinkId link, float load) { links_[link].urgent_load += load; }
  float bulk_time(LinkId link) const { return links_[link].bulk * links_[link].slowness; }
  // The time that the link takes for all its flows of that slot.
  float busy(unsigned slot, LinkId link) const {
    return (slot == 0 ? links_[link].load : sparse_[slot][link].load) * links_[link].slowness;
  }

  // Steps are followed for one communicator at a time, whose bundles are then added as its own.
  // Above `flood_level`, a link's bulk time soon gets dear.
  void focus_on(const Communicator& communicator, float flood_level);
  void add_own(const Bundle& bundle, LinkId link, float sign);
  // Expected in each step, with those that are on the link now.
  float own_collisions(const Bundle& bundle, LinkId link) const;
  // Expected in each step, between the communicator and all others.
  float other_collisions() const;

  // Of each link. Pricing a switch's links together, without a branch, lets their sums overlap.
  void price(const Bundle& bundle, std::span<const LinkId> links, float* costs) const;
  float cost(const Bundle& bundle, LinkId link) const {
    float one = 0;
    price(bundle, {&link, 1}, &one);
    return one;
  }
  float cost(const Bundle& bundle, std::span<const LinkId> path) const {
    float sum = 0;
    for (const LinkId link : path) sum += cost(bundle, link);
    return sum;
  }

  // Ends a round.
  void remember_overloads(unsigned slots);
  void level_ring_history();
  // Shields a running job's bundle: the link must not get busier than these times.
  void protect(const Bundle& bundle, LinkId link, const std::array<float, slot_count>& times);

 private:
  static constexpr std::uint32_t no_row = 0;  // which is all zeros
  static constexpr float no_ceiling = 1e9F;
  struct LinkState {
    float load = 0;
    float own = 0;
    float slowness = 1;
    float urgent_load = 0;  // each job's load times its urgency
    float bulk = 0;         // and times its bulk
    float ceiling = no_ceiling;
    float spreading_cost = 0;
    std::uint32_t row = no_row;  // its first word in `steps_`
  };
  struct SparseState {
    float load = 0;
    float stakes = 0;  // the sum of its flows' rates, each times its job's stake
    float history = 0;
    float ceiling = no_ceiling;
  };

  void add_overloads(const Bundle& bundle, unsigned slot, std::span<const LinkId> links,
                     float* costs) const;

  std::span<const StepWord> words_;
  IdVector<LinkId, LinkState> links_;
  std::array<IdVector<LinkId, SparseState>, slot_count> sparse_;  // empty for an unused slot

  std::vector<float> stakes_;  // by job: its size over that of the average port's job
  std::vector<JobWeights> weights_;
  JobWeights own_weights_;
  float flow_rate_ = 0;
  float flood_scale_ = 1;
  std::uint32_t row_words_ = 0;
  std::vector<LinkId> owned_;
  std::vector<std::uint64_t> steps_;  // a byte for each step of each owned link: its flows there
};

// The slots of a set, for range-based loops.
struct SlotsIn {
  unsigned rest;
  SlotsIn begin() const { return *this; }
  static SlotsIn end() { return {0}; }
  unsigned operator*() const { return static_cast<unsigned>(std::countr_zero(rest)); }
  void operator++() { rest &= rest - 1; }
  bool operator==(const SlotsIn&) const = default;
};

}  // namespace osmlash
