// The loads on the links, and what one more bundle on a link adds to the time of all collectives.
#pragma once

#include <algorithm>
#include <bit>

#include "routing/jobs/traffic.h"
#include "routing/jobs/tuning.h"

namespace osmlash {

class LinkPrices {
 public:
  explicit LinkPrices(const JobTraffic& traffic);

  // `sign` is 1 or -1.
  void add_load(const Bundle& bundle, LinkId link, float sign);
  // The time that the link takes for all its flows of that slot.
  float busy(unsigned slot, LinkId link) const {
    return (slot == 0 ? links_[link].load : sparse_[slot][link].load) * links_[link].slowness;
  }

  // Steps are followed for one communicator at a time, whose bundles are then added as its own.
  void focus_on(const Communicator& communicator, float flood_time);
  void add_own(const Bundle& bundle, LinkId link, float sign);
  // Expected in each step, with those that are on the link now.
  float own_collisions(const Bundle& bundle, LinkId link) const {
    const LinkState& state = links_[link];
    return state.own == 0 ? 0 : flow_rate_ * state.slowness * overlap(bundle, state.row);
  }
  float other_collisions(const Bundle& bundle, LinkId link) const {
    const LinkState& state = links_[link];
    return bundle.all_to_all() * state.slowness * (state.load - state.own);
  }

  // `same_receiver` is the load that goes where the bundle goes, and so never sends while it does.
  float cost(const Bundle& bundle, LinkId link, float same_receiver) const {
    const LinkState& state = links_[link];
    const float rate = bundle.all_to_all();
    const float before = state.load * state.slowness;
    const float added = rate * state.slowness;
    float sum = sixth_power((before + added) * flood_scale_) - sixth_power(before * flood_scale_);
    sum += added * (tuning::other_group_cost * (state.load - state.own) +
                    tuning::other_step_cost * (state.own - same_receiver) + state.toll);
    sum += tuning::hop_cost * bundle.weight;
    sum += tuning::same_step_cost * own_collisions(bundle, link);
    if (before + added > state.ceiling) sum += tuning::ceiling_cost * added;
    return bundle.sparse_slots == 0 ? sum : sum + sparse_cost(bundle, link);
  }

  // Ends a round.
  void remember_overloads();
  // Shields a running job's bundle: the link must not get busier than these times.
  void protect(const Bundle& bundle, LinkId link, const std::array<float, slot_count>& times,
               float toll);

 private:
  static constexpr std::uint32_t no_row = UINT32_MAX;
  static constexpr float no_ceiling = 1e9F;
  struct LinkState {
    float load = 0;
    float own = 0;
    float slowness = 1;
    float toll = 0;
    float ceiling = no_ceiling;
    std::uint32_t row = no_row;  // its first word in `steps_`
  };
  struct SparseState {
    float load = 0;
    float history = 0;
    float ceiling = no_ceiling;
  };

  static float sixth_power(float x) { return x * x * x * (x * x * x); }
  // Adds up the counts of the bundle's steps, eight at a time.
  float overlap(const Bundle& bundle, std::uint32_t row) const {
    constexpr std::uint64_t even_bytes = 0x00ff'00ff'00ff'00ff;
    std::uint64_t sums = 0;
    for (const StepWord& word : words_.subspan(bundle.first_word, bundle.word_count)) {
      const std::uint64_t counts = steps_[row + word.position] & word.mask;
      sums += (counts & even_bytes) + (counts >> 8 & even_bytes);
    }
    return static_cast<float>(static_cast<std::int32_t>(sums * 0x0001'0001'0001'0001 >> 48));
  }
  float sparse_cost(const Bundle& bundle, LinkId link) const;

  std::span<const StepWord> words_;
  IdVector<LinkId, LinkState> links_;
  std::array<IdVector<LinkId, SparseState>, slot_count> sparse_;  // empty for an unused slot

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
