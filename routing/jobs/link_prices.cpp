#include "routing/jobs/link_prices.h"

#include "routing/model/network.h"

namespace osmlash {
namespace {

float overload_cost(unsigned slot) {
  if (slot == raw(Slot::Tree)) return tuning::tree_overload_cost;
  return slot >= raw(Slot::Write) ? tuning::storage_overload_cost : tuning::ring_overload_cost;
}

float sixth_power(float x) { return x * x * x * (x * x * x); }

// Adds up the counts of these steps, eight at a time.
float overlap(std::span<const StepWord> words, const std::uint64_t* row) {
  constexpr std::uint64_t even_bytes = 0x00ff'00ff'00ff'00ff;
  std::uint64_t sums = 0;
  for (const StepWord& word : words) {
    const std::uint64_t counts = row[word.position] & word.mask;
    sums += (counts & even_bytes) + (counts >> 8 & even_bytes);
  }
  return static_cast<float>(static_cast<std::int32_t>(sums * 0x0001'0001'0001'0001 >> 48));
}

float overload(float busy) {
  const float excess = positive_part(busy - 1);
  return excess * (1 + excess);
}

}  // namespace

LinkPrices::LinkPrices(const JobTraffic& traffic)
    : words_(traffic.step_words),
      links_(traffic.slowness.size()),
      weights_(traffic.job_sizes.size()) {
  for (const LinkId link : links_.ids()) {
    LinkState& state = links_[link];
    state.slowness = traffic.slowness[link];
    state.spreading_cost = traffic.serves_others[link] != 0 ? tuning::spreading_cost : 0;
  }
  float ports = 0;
  float squares = 0;
  for (const std::uint32_t size : traffic.job_sizes) {
    stakes_.push_back(static_cast<float>(size));
    ports += stakes_.back();
    squares += stakes_.back() * stakes_.back();
  }
  for (float& stake : stakes_) stake *= ports / std::max(squares, 1.0F);
  unsigned used = 0;
  for (const Bundle& bundle : traffic.bundles) used |= bundle.sparse_slots;
  for (const unsigned slot : SlotsIn{used}) sparse_[slot].resize(links_.size());
}

void LinkPrices::add_load(const Bundle& bundle, LinkId link, float sign) {
  links_[link].load += sign * bundle.all_to_all();
  add_weighted(bundle, link, sign);
  for (const unsigned slot : SlotsIn{bundle.sparse_slots}) {
    sparse_[slot][link].load += sign * bundle.rates[slot];
    sparse_[slot][link].stakes += sign * bundle.rates[slot] * stakes_[bundle.job];
  }
}

void LinkPrices::set_weights(std::vector<JobWeights> by_job) {
  weights_ = std::move(by_job);
  for (LinkState& state : links_) state.urgent_load = state.bulk = 0;
}

void LinkPrices::focus_on(const Communicator& communicator, float flood_level) {
  for (const LinkId link : owned_) {
    links_[link].own = 0;
    links_[link].row = no_row;
  }
  owned_.clear();
  steps_.assign(std::max(communicator.words, 1U), 0);
  row_words_ = communicator.words;
  own_weights_ = weights_[communicator.job];
  flow_rate_ = communicator.flow_rate;
  flood_scale_ = 1 / flood_level;
}

void LinkPrices::add_own(const Bundle& bundle, LinkId link, float sign) {
  LinkState& state = links_[link];
  if (state.row == no_row) {
    owned_.push_back(link);
    state.row = static_cast<std::uint32_t>(steps_.size());
    steps_.resize(steps_.size() + row_words_);
  }
  state.own += sign * bundle.all_to_all();
  for (const StepWord& word : words_.subspan(bundle.first_word, bundle.word_count)) {
    const std::uint64_t ones = word.mask & 0x0101'0101'0101'0101;
    steps_[state.row + word.position] += sign > 0 ? ones : -ones;
  }
}

float LinkPrices::other_collisions() const {
  float sum = 0;
  for (const LinkId link : owned_) {
    const LinkState& state = links_[link];
    sum += state.own * state.slowness * (state.load - state.own);
  }
  return sum;
}

float LinkPrices::own_collisions(const Bundle& bundle, LinkId link) const {
  const LinkState& state = links_[link];
  const auto words = words_.subspan(bundle.first_word, bundle.word_count);
  return flow_rate_ * state.slowness * overlap(words, steps_.data() + state.row);
}

void LinkPrices::price(const Bundle& bundle, std::span<const LinkId> links, float* costs) const {
  const float rate = bundle.all_to_all();
  const float scale = flood_scale_;
  const float urgency = own_weights_.urgency;
  const float bulk = rate * own_weights_.bulk;
  const float per_hop = tuning::hop_cost * bundle.weight;
  const float per_overlap = tuning::same_step_cost * urgency * flow_rate_;
  const auto words = words_.subspan(bundle.first_word, bundle.word_count);
  for (std::size_t i = 0; i < links.size(); ++i) {
    const LinkState& state = links_[links[i]];
    const float before = state.load * state.slowness;
    const float added = rate * state.slowness;
    const float flood = sixth_power((state.bulk + bulk) * state.slowness * scale) -
                        sixth_power(state.bulk * state.slowness * scale);
    // Both jobs mind a collision. The urgent load includes the bundle's own communicator.
    const float others = positive_part(urgency * (state.load - 2 * state.own) + state.urgent_load);
    const float spare = positive_part(1 - before - added / 2);
    const float unclaimed = positive_part(1 - state.own * state.slowness - added / 2);
    costs[i] = per_hop + tuning::flood_cost * flood +
               added * (tuning::other_group_cost * others + tuning::spare_room_cost * spare +
                        state.spreading_cost * unclaimed) +
               per_overlap * state.slowness * overlap(words, steps_.data() + state.row);
    if (before + added > state.ceiling) costs[i] += tuning::ceiling_cost;
  }
  for (const unsigned slot : SlotsIn{bundle.sparse_slots})
    add_overloads(bundle, slot, links, costs);
}

void LinkPrices::add_overloads(const Bundle& bundle, unsigned slot, std::span<const LinkId> links,
                               float* costs) const {
  constexpr float no_load = 1e-3F;
  const float weight = overload_cost(slot);
  for (std::size_t i = 0; i < links.size(); ++i) {
    const SparseState& state = sparse_[slot][links[i]];
    const float slowness = links_[links[i]].slowness;
    const float before = state.load * slowness;
    const float after = before + bundle.rates[slot] * slowness;
    const float stake = is_ring(slot)
                            ? tuning::least_ring_stake +
                                  (state.stakes / (state.load + no_load) + stakes_[bundle.job]) / 2
                            : 1;
    costs[i] += weight * stake * (1 + state.history) * (overload(after) - overload(before));
    if (after > state.ceiling) costs[i] += tuning::ceiling_cost;
  }
}

void LinkPrices::remember_overloads(unsigned slots) {
  for (const unsigned slot : SlotsIn{slots}) {
    const float step = is_ring(slot) ? tuning::ring_history_step : tuning::history_step;
    for (const LinkId link : sparse_[slot].ids()) {
      SparseState& state = sparse_[slot][link];
      const bool overloaded = state.load * links_[link].slowness > 1;
      state.history = state.history * tuning::history_decay + (overloaded ? step : 0);
    }
  }
}

void LinkPrices::level_ring_history() {
  for (const unsigned slot : SlotsIn{ring_slots}) {
    for (SparseState& state : sparse_[slot]) state.history = tuning::settled_ring_history;
  }
}

void LinkPrices::protect(const Bundle& bundle, LinkId link,
                         const std::array<float, slot_count>& times) {
  const auto lower = [&](float& ceiling, unsigned slot) {
    ceiling = std::min(ceiling, times[slot] * tuning::tolerated_slowdown);
  };

  if (bundle.all_to_all() > 0) lower(links_[link].ceiling, 0);
  for (const unsigned slot : SlotsIn{bundle.sparse_slots}) lower(sparse_[slot][link].ceiling, slot);
}

}  // namespace osmlash
