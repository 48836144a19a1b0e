// Rip up and reroute, with annealing. Round after round, each receiver's bundles are taken off and
// laid again on the paths that cost least, one at a time or all together. Noise on the costs, which
// fades as the work is used up, lets the routes leave arrangements that no single move improves.
// Only then are the paths written to the tables, each receiver's with entries for all switches.
#include "routing/jobs/search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "routing/jobs/column_fitter.h"
#include "routing/jobs/path_search.h"

namespace osmlash {
namespace {

// How long a job's collectives take, where 1 is the time at its adapters' full rate.
struct JobTimes {
  std::array<float, slot_count> by_slot{1, 1, 1, 1, 1, 1, 1, 1};
  float collisions = 0;  // in a step of its slowest pairwise all-to-all

  // The first collision of a step costs most; further ones are mostly on other links.
  float pairwise() const { return 1 + std::log1p(2 * collisions) / 2; }
  double speed() const {
    double sum = 1 / pairwise();
    for (const float time : by_slot) sum += 1 / time;
    return sum;
  }
  bool is_ideal() const { return collisions == 0 && std::ranges::max(by_slot) == 1; }
  bool keeps_pace_of(const JobTimes& before) const {
    const auto tolerable = [](float now, float was) {
      return now <= was * tuning::tolerated_slowdown;
    };
    return tolerable(pairwise(), before.pairwise()) &&
           std::ranges::equal(by_slot, before.by_slot, tolerable);
  }
};

class DemandSearch {
 public:
  DemandSearch(const UsualRoutes& usual, const LaidRoutes& in_force, const ForwardingTables& start,
               const Demand& demand, std::span<const std::uint8_t> movable,
               const std::stop_token& stop)
      : usual_(usual),
        start_(start),
        movable_(movable),
        stop_(stop),
        traffic_(usual.graph, demand, movable, start),
        prices_(traffic_),
        tree_(usual.graph),
        gate_(usual, in_force.forwarding, in_force.order),
        paths_(usual, prices_, tree_, gate_, noise_),
        has_routes_(demand.job_count),
        flood_times_(demand.job_count, 1) {
    for (const Communicator& communicator : traffic_.communicators) {
      for_each_hop(communicator,
                   [&](const Bundle& bundle, LinkId link) { prices_.add_load(bundle, link, 1); });
    }
  }

  // Empty if the routes are best left as they are.
  std::optional<LaidRoutes> run() {
    const std::vector<JobTimes> before = forecast();
    if (!select_movable(before)) return std::nullopt;
    float toll = tuning::running_job_cost;
    protect(before, toll, [](std::uint32_t) { return true; });
    anneal();
    ForwardingTables forwarding = start_;
    ColumnFitter fitter(usual_, gate_);
    for (unsigned attempt = 0; attempt < tuning::guard_attempts; ++attempt) {
      commit(fitter, forwarding);
      if (stop_.stop_requested()) break;
      const std::vector<JobTimes> after = forecast();
      const auto is_slowed = [&](std::uint32_t job) {
        return movable_[job] == 0 && !after[job].keeps_pace_of(before[job]);
      };
      if (!protect(before, toll *= 8, is_slowed)) {
        if (speed_of_movable(after) < speed_of_movable(before) * tuning::min_gain) break;
        return LaidRoutes{std::move(forwarding), gate_.order()};
      }
      for (unsigned round = 0; round < tuning::min_search_rounds; ++round) improve_all(round, 0);
    }
    return std::nullopt;
  }

 private:
  template <class Visit>
  void for_each_hop(const Communicator& communicator, Visit visit) {
    for (const Receiver& to : communicator.receivers) {
      tree_.view(to);
      for (const Bundle& bundle : traffic_.bundles_of(to)) {
        tree_.for_each_link(bundle, [&](LinkId link) { visit(bundle, link); });
      }
    }
  }

  std::vector<JobTimes> forecast() {
    std::vector<JobTimes> times(movable_.size());
    for (const Communicator& communicator : traffic_.communicators) {
      float collisions = 0;
      prices_.focus_on(communicator, 1);
      for_each_hop(communicator, [&](const Bundle& bundle, LinkId link) {
        collisions += prices_.own_collisions(bundle, link);
        prices_.add_own(bundle, link, 1);
      });
      for_each_hop(communicator, [&](const Bundle& bundle, LinkId link) {
        collisions += prices_.other_collisions(bundle, link);
        auto& by_slot = times[bundle.job].by_slot;
        for (const unsigned slot :
             SlotsIn{bundle.sparse_slots | (bundle.all_to_all() > 0 ? 1U : 0U)}) {
          by_slot[slot] = std::max(by_slot[slot], prices_.busy(slot, link));
        }
      });
      times[communicator.job].collisions = std::max(times[communicator.job].collisions, collisions);
    }
    return times;
  }

  double speed_of_movable(const std::vector<JobTimes>& times) const {
    double sum = 0;
    for (std::size_t job = 0; job < times.size(); ++job) {
      if (movable_[job] != 0) sum += traffic_.job_sizes[job] * times[job].speed();
    }
    return sum;
  }

  // Leaves out the receivers of jobs that already run at full rate. Returns whether any is left.
  bool select_movable(const std::vector<JobTimes>& times) {
    const auto can_gain = [&](const Bundle& bundle) {
      return bundle.is_movable && !times[bundle.job].is_ideal();
    };
    for (Communicator& communicator : traffic_.communicators) {
      std::size_t count = 0;
      for (Receiver& to : communicator.receivers) {
        to.is_movable = std::ranges::any_of(traffic_.bundles_of(to), can_gain);
        count += to.is_movable ? 1 : 0;
        const bool is_shared = !std::ranges::all_of(traffic_.bundles_of(to), &Bundle::is_movable);
        if (to.is_movable && !is_shared && !start_.agrees_on(to.lid, usual_.forwarding))
          has_routes_[communicator.job] = 1;
      }
      if (count > 0) moving_.push_back(&communicator);
      moving_receivers_ += count;
      flood_times_[communicator.job] = times[communicator.job].by_slot[0];
    }
    return !moving_.empty();
  }

  // Returns whether any running job is chosen.
  template <class Choose>
  bool protect(const std::vector<JobTimes>& times, float toll, Choose is_chosen) {
    bool any = false;
    for (const Communicator& communicator : traffic_.communicators) {
      for_each_hop(communicator, [&](const Bundle& bundle, LinkId link) {
        if (bundle.is_movable || !is_chosen(bundle.job)) return;
        prices_.protect(bundle, link, times[bundle.job].by_slot, toll);
        any = true;
      });
    }
    return any;
  }

  void anneal() {
    const double budget = static_cast<double>(tuning::search_work * moving_receivers_) /
                          static_cast<double>(usual_.graph.host_count);
    for (unsigned round = 0; !stop_.stop_requested(); ++round) {
      const auto work = static_cast<double>(paths_.work() + gate_.work() + bookkeeping_);
      const double progress = std::clamp(work / budget, 1.0 * round / tuning::max_search_rounds,
                                         1.0 * round / tuning::min_search_rounds);
      if (progress >= 1) return;
      const auto left = static_cast<float>(std::max(0.0, 1 - progress / tuning::noisy_share));
      improve_all(round, tuning::first_noise * left);
      if (gate_.is_open() && round % tuning::rounds_per_cleanup == 0) drop_unused_turns();
    }
  }

  void drop_unused_turns() {
    for (const Communicator* communicator : moving_) {
      const Bundle* last_bundle = nullptr;
      LinkId last = no_link;
      bool bound = false;
      for_each_hop(*communicator, [&](const Bundle& bundle, LinkId link) {
        const Layer layer = usual_.layering.pair_layers.at(tree_.root(), bundle.from);
        const bool is_first = std::exchange(last_bundle, &bundle) != &bundle;
        if (!is_first && bound) gate_.keep(last, link, layer);
        bound = !is_first || gate_.binds_first_turn(layer);
        last = link;
      });
    }
    gate_.clean_up();
  }

  void focus_on(const Communicator& communicator) {
    prices_.focus_on(communicator, flood_times_[communicator.job]);
    float& slowest = next_flood_times_[communicator.job];
    for_each_hop(communicator, [&](const Bundle& bundle, LinkId link) {
      prices_.add_own(bundle, link, 1);
      slowest = std::max(slowest, prices_.busy(0, link));
      bookkeeping_ += 4;
    });
  }

  // Calls visit(receiver) for each that may move, with the steps of its communicator at hand.
  template <class Visit>
  void for_each_moving(Visit visit) {
    next_flood_times_.assign(flood_times_.size(), 1);
    for (Communicator* communicator : moving_) {
      focus_on(*communicator);
      for (Receiver& to : communicator->receivers) {
        if (stop_.stop_requested()) return;
        if (to.is_movable) visit(to);
      }
    }
    flood_times_ = next_flood_times_;
  }

  void improve_all(unsigned round, float heat) {
    for_each_moving([&](Receiver& to) {
      // Routes that a fault has damaged are mended, not shaken up.
      improve(to, round % 2 == 0,
              has_routes_[traffic_.bundles[to.first_bundle].job] != 0 ? 0 : heat);
    });
    prices_.remember_overloads();
    bookkeeping_ += usual_.graph.links.size() / 4;
  }

  void improve(Receiver& to, bool all_together, float heat) {
    const std::span<const Bundle> bundles = traffic_.bundles_of(to);
    tree_.open(to, bundles);
    queue_.clear();
    for (const Bundle& bundle : bundles) {
      if (!bundle.is_movable) continue;
      queue_.push_back(&bundle);
      std::swap(queue_.back(), queue_[noise_.below(queue_.size())]);
    }
    if (all_together) {
      regrow(heat);
    } else {
      for (const Bundle* bundle : queue_) reroute(*bundle, heat);
    }
    tree_.close(to, bundles);
  }

  void reroute(const Bundle& bundle, float heat) {
    if (tree_.at(bundle.from).bundles > 1) return;
    tree_.lift(bundle, prices_, old_path_);
    float bound = tree_.cost(bundle, prices_, old_path_);
    for (std::size_t hop = 0; hop < old_path_.size(); ++hop) {
      bound += heat * bundle.weight * noise_.draw();
    }
    tree_.lay(bundle, prices_, paths_.find(bundle, heat, bound, path_) ? path_ : old_path_);
  }

  // The first bundle has the most choice, so that of a ring goes first.
  void regrow(float heat) {
    const auto is_ring = [](const Bundle* bundle) {
      return (bundle->sparse_slots & ~(1U << raw(Slot::Tree))) != 0;
    };
    if (const auto ring = std::ranges::find_if(queue_, is_ring); ring != queue_.end())
      std::iter_swap(queue_.begin(), ring);
    old_paths_.resize(std::max(old_paths_.size(), queue_.size()));
    float allowance = 0;
    for (std::size_t i = 0; i < queue_.size(); ++i) {
      tree_.lift(*queue_[i], prices_, old_paths_[i]);
      allowance += tree_.cost(*queue_[i], prices_, old_paths_[i]);
      allowance += heat * queue_[i]->weight * noise_.draw();
    }
    std::size_t laid = 0;
    for (; laid < queue_.size(); ++laid) {
      const Bundle& bundle = *queue_[laid];
      if (!paths_.find(bundle, heat, std::numeric_limits<float>::max(), path_)) break;
      allowance -= tree_.cost(bundle, prices_, path_);
      if (allowance <= 0) break;
      tree_.lay(bundle, prices_, path_);
    }
    if (laid == queue_.size()) return;
    for (const Bundle* bundle : std::span(queue_).first(laid)) tree_.lift(*bundle, prices_, path_);
    for (std::size_t i = 0; i < queue_.size(); ++i) tree_.lay(*queue_[i], prices_, old_paths_[i]);
  }

  // A receiver around whose paths no column fits goes back to its last one, and tries again.
  void commit(ColumnFitter& fitter, ForwardingTables& forwarding) {
    bool failed = true;
    for (unsigned round = 0; failed && round < tuning::max_commit_rounds; ++round) {
      failed = false;
      for_each_moving([&](Receiver& to) {
        if (round > 0) improve(to, round % 2 == 0, 0);
        const Column column = forwarding.toward(to.lid);
        if (follows(to, column) || fitter.try_fit(to.root, to.lid, to.tree, column)) return;
        revert(to, column);
        failed = true;
      });
    }
  }

  bool follows(const Receiver& to, std::span<const PortNumber> column) const {
    return std::ranges::all_of(to.tree, [&](LinkId id) {
      const Link& link = usual_.graph.links[id];
      return column[raw(link.from)] == link.from_port;
    });
  }

  void revert(Receiver& to, std::span<const PortNumber> column) {
    const SwitchGraph& graph = usual_.graph;
    const std::span<const Bundle> bundles = traffic_.bundles_of(to);
    tree_.open(to, bundles);
    for (const Bundle& bundle : bundles) tree_.lift(bundle, prices_, path_);
    for (const Bundle& bundle : bundles) {
      path_.clear();
      for (SwitchId sw = bundle.from; sw != to.root; sw = graph.links[path_.back()].to) {
        path_.push_back(graph.link_at(sw, column[raw(sw)]));
      }
      tree_.lay(bundle, prices_, path_);
    }
    tree_.close(to, bundles);
  }

  const UsualRoutes& usual_;
  const ForwardingTables& start_;
  std::span<const std::uint8_t> movable_;
  const std::stop_token& stop_;
  JobTraffic traffic_;
  LinkPrices prices_;
  SenderTree tree_;
  TurnGate gate_;
  Noise noise_;
  PathSearch paths_;

  std::vector<Communicator*> moving_;
  std::size_t moving_receivers_ = 0;
  std::uint64_t bookkeeping_ = 0;         // work outside the searches, in links priced
  std::vector<std::uint8_t> has_routes_;  // by job
  std::vector<float> flood_times_;        // by job, as of the last round
  std::vector<float> next_flood_times_;
  std::vector<const Bundle*> queue_;
  Path path_;
  Path old_path_;
  std::vector<Path> old_paths_;
};

}  // namespace

std::optional<LaidRoutes> search_routes(const UsualRoutes& usual, const LaidRoutes& in_force,
                                        const ForwardingTables& start, const Demand& demand,
                                        std::span<const std::uint8_t> movable,
                                        const std::stop_token& stop) {
  return DemandSearch(usual, in_force, start, demand, movable, stop).run();
}

}  // namespace osmlash
