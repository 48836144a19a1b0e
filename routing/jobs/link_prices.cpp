#include "routing/jobs/link_prices.h"

namespace osmlash {
namespace {

float overload_cost(unsigned slot) {
  if (slot == raw(Slot::Tree)) return tuning::tree_overload_cost;
  return slot >= raw(Slot::Write) ? tuning::storage_overload_cost : tuning::ring_overload_cost;
}

float overload(float busy) {
  const float excess = std::max(0.0F, busy - 1);
  return excess * (1 + excess);
}

}  // namespace

LinkPrices::LinkPrices(const JobTraffic& traffic)
    : words_(traffic.step_words), links_(traffic.slowness.size()) {
  for (const LinkId link : links_.ids()) {
    LinkState& state = links_[link];
    state.slowness = traffic.slowness[link];
  }
  unsigned used = 0;
  for (const Bundle& bundle : traffic.bundles) used |= bundle.sparse_slots;
  for (const unsigned slot : SlotsIn{used}) sparse_[slot].resize(links_.size());
}

void LinkPrices::add_load(const Bundle& bundle, LinkId link, float sign) {
  links_[link].load += sign * bundle.all_to_all();
  for (const unsigned slot : SlotsIn{bundle.sparse_slots}) {
    sparse_[slot][link].load += sign * bundle.rates[slot];
  }
}

void LinkPrices::focus_on(const Communicator& communicator, float flood_time) {
  for (const LinkId link : owned_) {
    links_[link].own = 0;
    links_[link].row = no_row;
  }
  owned_.clear();
  steps_.clear();
  row_words_ = communicator.words;
  flow_rate_ = communicator.flow_rate;
  flood_scale_ = 1 / std::max(1.0F, tuning::flood_level * flood_time);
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

float LinkPrices::sparse_cost(const Bundle& bundle, LinkId link) const {
  const float slowness = links_[link].slowness;
  float sum = 0;
  for (const unsigned slot : SlotsIn{bundle.sparse_slots}) {
    const SparseState& state = sparse_[slot][link];
    const float before = state.load * slowness;
    const float added = bundle.rates[slot] * slowness;
    if (before + added <= 1) continue;
    sum +=
        overload_cost(slot) * (1 + state.history) * (overload(before + added) - overload(before));
    if (before + added > state.ceiling) sum += tuning::ceiling_cost * added;
  }
  return sum;
}

void LinkPrices::remember_overloads() {
  for (auto& states : sparse_) {
    for (const LinkId link : states.ids()) {
      SparseState& state = states[link];
      const bool overloaded = state.load * links_[link].slowness > 1;
      state.history =
          state.history * tuning::history_decay + (overloaded ? tuning::history_step : 0);
    }
  }
}

void LinkPrices::protect(const Bundle& bundle, LinkId link,
                         const std::array<float, slot_count>& times, float toll) {
  const auto lower = [&](float& ceiling, unsigned slot) {
    ceiling = std::min(ceiling, times[slot] * tuning::tolerated_slowdown);
  };
  links_[link].toll += toll * bundle.all_to_all();
  if (bundle.all_to_all() > 0) lower(links_[link].ceiling, 0);
  for (const unsigned slot : SlotsIn{bundle.sparse_slots}) lower(sparse_[slot][link].ceiling, slot);
}

}  // namespace osmlash
