// Settles the search's routes with the running jobs, none of which they may slow.
#include "routing/jobs/search.h"

#include <algorithm>
#include <numeric>

#include "routing/jobs/rip_up.h"

namespace osmlash {
namespace {

float total_of(const Harm& harm) { return std::reduce(harm.by_job.begin(), harm.by_job.end()); }

class Settlement {
 public:
  Settlement(RipUpSearch& search, const UsualRoutes& usual, const LaidRoutes& start,
             const SearchTask& task)
      : search_(search),
        start_(start.forwarding),
        task_(task),
        fitter_(search.fitter()),
        forwarding_(start_.shared()),
        deterrence_(usual.graph.links.size()),
        begun_(search.work()) {}

  std::optional<LaidRoutes> run() {
    Trial trial = try_routes();
    if (!is_worth_moving(trial.speed)) return std::nullopt;
    judge(trial);
    if (total_of(trial.harm) == 0 || make_way(std::move(trial))) return routes();
    return advance_from_start();
  }

 private:
  struct Trial {
    std::vector<JobTimes> times;
    double speed = 0;
    Harm harm{};
  };

  Trial try_routes() {
    search_.commit(fitter_, forwarding_);
    ++trials_;
    other_work_ += search_.bundle_count();
    std::vector<JobTimes> times = search_.times();
    const double speed = search_.speed_of_movable(times);
    return {std::move(times), speed};
  }
  void judge(Trial& trial) {
    other_work_ += task_.work_of_harm;
    trial.harm = task_.harm ? task_.harm(forwarding_) : Harm{search_.harm_of(trial.times)};
  }
  bool is_worth_moving(double speed) const {
    return speed - search_.speed_of_movable(search_.times_at_start()) >=
           (task_.occasion == Occasion::Start ? tuning::min_gain : tuning::min_gain_of_routed);
  }
  LaidRoutes routes() const { return {forwarding_.shared(), search_.order()}; }

  bool may_go_on(double share_of_work) const {
    const double work = search_.work() - begun_ + static_cast<double>(other_work_);
    const double progress =
        std::clamp(work / tuning::retry_work, 1.0 * trials_ / tuning::max_retries,
                   1.0 * trials_ / tuning::min_retries);
    return progress <= share_of_work && !task_.stop.stop_requested();
  }

  // From the best routes: some receivers choose again, above all those on links where a slowed job
  // waits, and that stays if it does less harm. Returns whether none is left.
  bool make_way(Trial trial) {
    Harm least = trial.harm;
    RipUpSearch::State best = search_.moving_state();
    while (may_go_on(tuning::making_way_share)) {
      search_.weigh(trial.times, least.by_job);
      deter_from(trial.harm.links);
      search_.choose([&](const Receiver& to) {
        const bool is_in_way = std::ranges::find_first_of(to.tree, least.links) != to.tree.end();
        return dice_.draw() < (is_in_way ? tuning::retried_share_in_way : tuning::retried_share);
      });
      for (unsigned round = 0; round < 4; ++round)
        search_.improve_chosen(round, round < 2 ? tuning::retry_noise : 0);
      search_.negotiate_rings(false, tuning::retry_negotiation_share);
      trial = try_routes();
      judge(trial);
      if (!is_worth_moving(trial.speed) || total_of(trial.harm) > total_of(least)) {
        search_.restore(best);
        continue;
      }
      if (total_of(trial.harm) == 0) return true;
      least = trial.harm;
      best = search_.moving_state();
    }
    return false;
  }

  void deter_from(std::span<const LinkId> links) {
    for (const LinkId link : links) deterrence_[link] += tuning::deterrence_step;
    for (const LinkId link : deterrence_.ids()) {
      search_.deter(link, deterrence_[link]);
      deterrence_[link] *= tuning::deterrence_decay;
    }
  }

  // The routes of the start are no harm by definition. From there, only steps that do none are
  // kept.
  std::optional<LaidRoutes> advance_from_start() {
    search_.return_to_start();
    forwarding_ = start_.shared();
    Trial safe{search_.times_at_start(), search_.speed_of_movable(search_.times_at_start())};
    RipUpSearch::State safe_state = search_.moving_state();
    std::optional<LaidRoutes> best;
    double best_speed = safe.speed;
    float share = tuning::retried_share;
    while (may_go_on(1)) {
      search_.weigh(safe.times, search_.harm_of(safe.times));
      search_.choose([&](const Receiver&) { return dice_.draw() < share; });
      search_.improve_chosen(1, tuning::negotiation_noise);
      Trial trial = try_routes();
      const bool keeps_speed = trial.speed > safe.speed - tuning::tolerated_setback;
      if (keeps_speed) {
        judge(trial);
        share *= total_of(trial.harm) == 0 ? tuning::step_growth : tuning::step_shrinkage;
        share = std::clamp(share, tuning::min_step_share, 1.0F);
      }
      if (!keeps_speed || total_of(trial.harm) > 0) {
        search_.restore(safe_state);
        continue;
      }
      safe = std::move(trial);
      safe_state = search_.moving_state();
      if (safe.speed <= best_speed || !is_worth_moving(safe.speed)) continue;
      best = routes();
      best_speed = safe.speed;
    }
    return best;
  }

  RipUpSearch& search_;
  const ForwardingTables& start_;
  const SearchTask& task_;
  ColumnFitter fitter_;
  ForwardingTables forwarding_;
  IdVector<LinkId, float> deterrence_;
  Noise dice_;
  double begun_;
  std::uint64_t other_work_ = 0;  // of forecasts and judging, in links priced
  unsigned trials_ = 0;
};

}  // namespace

std::optional<LaidRoutes> search_routes(const UsualRoutes& usual, const LaidRoutes& start,
                                        const SearchTask& task) {
  RipUpSearch search(usual, start, task);
  if (!search.run()) return std::nullopt;
  std::optional<LaidRoutes> routes = Settlement(search, usual, start, task).run();
  return task.stop.stop_requested() ? std::nullopt : std::move(routes);
}

}  // namespace osmlash
