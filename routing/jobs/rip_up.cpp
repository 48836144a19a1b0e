#include "routing/jobs/rip_up.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace osmlash {

template <class Visit>
void RipUpSearch::for_each_hop(const Communicator& communicator, Visit visit) {
  viewer_.for_each_hop(traffic_, communicator, [&](const Bundle& bundle, LinkId link) {
    ++bookkeeping_;
    visit(bundle, link);
  });
}

void RipUpSearch::add_loads(const Communicator& communicator, float sign) {
  for_each_hop(communicator,
               [&](const Bundle& bundle, LinkId link) { prices_.add_load(bundle, link, sign); });
}

// Calls visit(receiver) for each that has this flag, with its communicator in focus.
template <class Visit>
void RipUpSearch::for_each_chosen(bool Receiver::*flag, Visit visit) {
  for (Communicator* communicator : moving_) {
    if (task_.stop.stop_requested()) return;
    if (std::ranges::none_of(communicator->receivers, flag)) continue;
    prices_.focus_on(*communicator, flood_levels_[communicator->job]);
    for_each_hop(*communicator,
                 [&](const Bundle& bundle, LinkId link) { prices_.add_own(bundle, link, 1); });
    for (Receiver& to : communicator->receivers) {
      if (to.*flag && !task_.stop.stop_requested()) visit(to);
    }
  }
}

// Calls visit(in, out, layer) for each turn of the moving bundles that is a dependency.
template <class Visit>
void RipUpSearch::for_each_turn(Visit visit) {
  for (const Communicator* communicator : moving_) {
    const Bundle* last_bundle = nullptr;
    LinkId last = no_link;
    bool bound = false;
    for_each_hop(*communicator, [&](const Bundle& bundle, LinkId link) {
      const Layer layer = usual_.layering.pair_layers.at(viewer_.root(), bundle.from);
      const bool is_first = std::exchange(last_bundle, &bundle) != &bundle;
      if (!is_first && bound) visit(last, link, layer);
      bound = !is_first || gate_.binds_first_turn(layer);
      last = link;
    });
  }
}

RipUpSearch::RipUpSearch(const UsualRoutes& usual, const LaidRoutes& start, const SearchTask& task)
    : usual_(usual),
      start_(start.forwarding),
      task_(task),
      traffic_(usual.graph, task.demand, task.movable, start_),
      prices_(traffic_),
      viewer_(usual.graph),
      gate_(usual, {&start_, &task.in_force}, start.order),
      moves_(usual, traffic_, prices_, gate_),
      protests_(task.movable.size(), 1),
      flood_leeway_(task.movable.size(), 1) {
  for (const Communicator& communicator : traffic_.communicators) add_loads(communicator, 1);
  before_ = times();
}

bool RipUpSearch::run() {
  if (!select_receivers()) return false;
  const double effort = std::min(
      1.0, allowed_work() / static_cast<double>(moving_bundles_) / tuning::ample_work_per_bundle);
  moves_.narrow_beam(
      static_cast<unsigned>(std::lerp(tuning::min_beam_links, tuning::max_beam_links, effort)));
  protect_running_jobs();
  weigh(before_, harm_of(before_));
  const bool afresh = task_.occasion != Occasion::Vacancy;
  // Detours compete for room in the channel dependency graph, and rings have most to lose.
  const bool rings_first = gate_.is_open() && afresh;
  if (rings_first) route_rings_first();
  anneal(afresh ? tuning::first_noise * effort : 0,
         rings_first ? all_slots & ~ring_slots : all_slots);
  negotiate_rings(false, tuning::negotiation_share);
  return true;
}

double RipUpSearch::allowed_work() const {
  return static_cast<double>(tuning::search_work * moving_receivers_) /
         static_cast<double>(usual_.graph.host_count);
}

double RipUpSearch::speed_of_movable(const std::vector<JobTimes>& times) const {
  double sum = 0;
  double ports = 0;
  for (std::size_t job = 0; job < times.size(); ++job) {
    if (task_.movable[job] == 0) continue;
    sum += traffic_.job_sizes[job] * times[job].speed();
    ports += traffic_.job_sizes[job];
  }
  return sum / ports;
}

// Leaves out those of jobs that already run at full rate. Returns whether any is left.
bool RipUpSearch::select_receivers() {
  const auto can_gain = [&](const Bundle& bundle) {
    return bundle.is_movable && !before_[bundle.job].is_ideal();
  };
  for (Communicator& communicator : traffic_.communicators) {
    std::size_t count = 0;
    for (Receiver& to : communicator.receivers) {
      to.is_movable = std::ranges::any_of(traffic_.laid_bundles(to), can_gain);
      count += to.is_movable ? 1 : 0;
    }
    if (count > 0) moving_.push_back(&communicator);
    moving_receivers_ += count;
    for (const Receiver& to : communicator.receivers)
      moving_bundles_ += to.is_movable ? to.laid : 0;
  }
  return !moving_.empty();
}

void RipUpSearch::protect_running_jobs() {
  for (const Communicator& communicator : traffic_.communicators) {
    for_each_hop(communicator, [&](const Bundle& bundle, LinkId link) {
      if (!bundle.is_movable) prices_.protect(bundle, link, before_[bundle.job].by_slot);
    });
  }
}

std::vector<float> RipUpSearch::harm_of(const std::vector<JobTimes>& times) const {
  std::vector<float> harm(times.size());
  for (std::size_t job = 0; job < times.size(); ++job) {
    if (task_.movable[job] == 0) harm[job] = times[job].delay_beyond(before_[job]);
  }
  return harm;
}

RipUpSearch::State RipUpSearch::moving_state() const {
  State state;
  state.reserve(moving_.size());
  for (const Communicator* communicator : moving_) state.push_back(*communicator);
  return state;
}

void RipUpSearch::restore(const State& state) {
  for (std::size_t i = 0; i < state.size(); ++i) {
    add_loads(*moving_[i], -1);
    *moving_[i] = state[i];
    add_loads(*moving_[i], 1);
  }
}

void RipUpSearch::weigh(const std::vector<JobTimes>& times, const std::vector<float>& harm) {
  std::vector<JobWeights> weights = weights_of(traffic_, times);
  for (std::size_t job = 0; job < times.size(); ++job) {
    if (harm[job] > 0)
      protests_[job] = std::min(protests_[job] * tuning::protest_factor, tuning::max_protest);
    weights[job].urgency *= protests_[job];
  }
  prices_.set_weights(std::move(weights));
  for (const Communicator& communicator : traffic_.communicators) {
    for_each_hop(communicator,
                 [&](const Bundle& bundle, LinkId link) { prices_.add_weighted(bundle, link, 1); });
  }
  set_flood_levels(times);
}

// No gain in the other patterns should leave a flood slower than it was at the start.
void RipUpSearch::set_flood_levels(const std::vector<JobTimes>& times) {
  flood_levels_.assign(times.size(), 1);
  for (const Communicator* communicator : moving_) {
    float& level = flood_levels_[communicator->job];
    for (const Receiver& to : communicator->receivers) {
      for (const LinkId link : to.tree)
        level = std::max(level, tuning::flood_level * prices_.bulk_time(link));
    }
  }
  for (std::size_t job = 0; job < times.size(); ++job) {
    float& leeway = flood_leeway_[job];
    if (times[job].flood() > before_[job].flood() * tuning::tolerated_slowdown)
      leeway = std::max(leeway * tuning::flood_leeway_step, tuning::min_flood_leeway);
    flood_levels_[job] *= leeway;
  }
}

void RipUpSearch::improve(Receiver& to, unsigned round, float heat) {
  if (round % 2 == 0) {
    moves_.regrow(to, heat);
  } else {
    moves_.reroute_each(to, heat);
  }
}

void RipUpSearch::improve_all(unsigned round, float heat) {
  for_each_chosen(&Receiver::is_movable, [&](Receiver& to) { improve(to, round, heat); });
}

void RipUpSearch::end_round(unsigned negotiated_slots) {
  prices_.remember_overloads(negotiated_slots);
  bookkeeping_ += usual_.graph.links.size() / 4;
}

void RipUpSearch::anneal(double first_noise, unsigned negotiated_slots) {
  const double begun = std::min(work_done(), tuning::negotiation_share);
  double weighed_at = 0;
  for (unsigned round = 0; !task_.stop.stop_requested(); ++round) {
    const double progress =
        std::clamp((work_done() - begun) / (1 - begun), 1.0 * round / tuning::max_search_rounds,
                   1.0 * round / tuning::min_search_rounds);
    if (progress >= 1) return;
    if (progress > weighed_at + 1.0 / tuning::forecasts) {
      const std::vector<JobTimes> now = times();
      const auto is_done = [&](const Communicator* one) { return now[one->job].is_ideal(); };
      if (std::ranges::all_of(moving_, is_done)) return;
      weigh(now, harm_of(now));
      weighed_at = progress;
    }
    const double left = std::max(0.0, 1 - progress / tuning::noisy_share);
    improve_all(round, static_cast<float>(first_noise * left));
    end_round(negotiated_slots);
    if (gate_.is_open() && round % tuning::rounds_per_cleanup == 0) drop_unused_turns();
  }
}

// The other bundles are set aside meanwhile.
void RipUpSearch::route_rings_first() {
  for (Communicator* communicator : moving_) {
    add_loads(*communicator, -1);
    for (Receiver& to : communicator->receivers) to.laid = to.is_movable ? to.rings : to.laid;
    add_loads(*communicator, 1);
  }
  improve_all(0, tuning::negotiation_noise);
  negotiate_rings(true, tuning::negotiation_share);
  prices_.level_ring_history();
  // These turns had no cycle together before.
  gate_.clean_up();
  for_each_turn([&](LinkId in, LinkId out, Layer layer) { gate_.try_take(in, out, layer); });
  ColumnFitter around_rings = fitter();
  for_each_chosen(&Receiver::is_movable, [&](Receiver& to) {
    if (moves_.try_lay_rest(to)) return;
    const auto old = start_.toward(to.lid);
    std::vector<PortNumber> column(old.begin(), old.end());
    around_rings.try_fit(to.root, to.lid, to.tree, column);
    moves_.follow(to, column);
  });
}

// Only receivers whose rings are slow choose again, until none is. One collision halves a job's
// pace wherever it is, so the best state seen is kept.
void RipUpSearch::negotiate_rings(bool are_alone, double share) {
  const float noise = are_alone ? tuning::rings_first_noise : tuning::negotiation_noise;
  const double enough = work_done() + share;
  State best;
  double best_speed = 0;
  for (unsigned round = 0;; ++round) {
    const std::vector<JobTimes> times = mark_slow_rings();
    if (std::ranges::all_of(times, &JobTimes::is_ideal)) return;
    const double speed = speed_of_movable(times);
    if (speed > best_speed) {
      best_speed = speed;
      best = moving_state();
    }
    if (round == tuning::max_negotiation_rounds || work_done() > enough ||
        task_.stop.stop_requested())
      break;
    for_each_chosen(&Receiver::has_slow_ring, [&](Receiver& to) { improve(to, round, noise); });
    end_round(ring_slots);
    if (are_alone) drop_unused_turns();
  }
  restore(best);
}

// Only the rings' times are filled in.
std::vector<JobTimes> RipUpSearch::mark_slow_rings() {
  std::vector<JobTimes> times(task_.movable.size());
  for (Communicator* communicator : moving_) {
    for (Receiver& to : communicator->receivers) {
      to.has_slow_ring = to.is_movable && time_rings(traffic_, prices_, viewer_, to, times);
      bookkeeping_ += to.rings == 0 ? 0 : to.tree.size() / 2;
    }
  }
  return times;
}

void RipUpSearch::drop_unused_turns() {
  for_each_turn([&](LinkId in, LinkId out, Layer layer) { gate_.keep(in, out, layer); });
  gate_.clean_up();
}

// A receiver around whose paths no column fits goes back to its last one, and tries again.
void RipUpSearch::commit(ColumnFitter& fitter, ForwardingTables& forwarding) {
  bool failed = true;
  for (unsigned round = 0; failed && round < tuning::max_commit_rounds; ++round) {
    failed = false;
    for_each_chosen(&Receiver::is_movable, [&](Receiver& to) {
      if (round > 0) improve(to, round, 0);
      const Column column = forwarding.toward(to.lid);
      if (follows(to, column) || fitter.try_fit(to.root, to.lid, to.tree, column)) return;
      moves_.follow(to, column);
      failed = true;
    });
  }
}

bool RipUpSearch::follows(const Receiver& to, std::span<const PortNumber> column) const {
  return std::ranges::all_of(to.tree, [&](LinkId id) {
    const Link& link = usual_.graph.links[id];
    return column[raw(link.from)] == link.from_port;
  });
}

void RipUpSearch::choose(const std::function<bool(const Receiver&)>& test) {
  for (Communicator* communicator : moving_) {
    for (Receiver& to : communicator->receivers) to.chooses_again = to.is_movable && test(to);
  }
}

void RipUpSearch::improve_chosen(unsigned round, float heat) {
  for_each_chosen(&Receiver::chooses_again, [&](Receiver& to) { improve(to, round, heat); });
}

void RipUpSearch::return_to_start() {
  for_each_chosen(&Receiver::is_movable,
                  [&](Receiver& to) { moves_.follow(to, start_.toward(to.lid)); });
}

}  // namespace osmlash
