// Rip up and reroute, with annealing. Round after round, each receiver's bundles are taken off and
// laid again on the paths that cost least, one at a time or all together. Noise on the costs, which
// fades as the work is used up, lets the routes leave arrangements that no single move improves.
// Only then are the paths written to the tables, each receiver's with entries for all switches.
#pragma once

#include "routing/jobs/column_fitter.h"
#include "routing/jobs/forecast.h"
#include "routing/jobs/search.h"
#include "routing/jobs/tree_moves.h"

namespace osmlash {

class RipUpSearch {
 public:
  using State = std::vector<Communicator>;

  RipUpSearch(const UsualRoutes& usual, const LaidRoutes& start, const SearchTask& task);

  // False if no job can gain.
  bool run();

  // By job.
  const std::vector<JobTimes>& times_at_start() const { return before_; }
  std::vector<JobTimes> times() { return forecast(traffic_, prices_, viewer_); }
  std::vector<float> harm_of(const std::vector<JobTimes>& times) const;
  // The mean over their ports.
  double speed_of_movable(const std::vector<JobTimes>& times) const;

  // Adjusts the prices to these times.
  void weigh(const std::vector<JobTimes>& times, const std::vector<float>& harm);
  void deter(LinkId link, float load) { prices_.deter(link, load); }

  void choose(const std::function<bool(const Receiver&)>& test);
  // Even rounds grow whole trees again, and odd ones move single bundles.
  void improve_chosen(unsigned round, float heat);
  void negotiate_rings(bool are_alone, double share_of_work);
  void return_to_start();
  State moving_state() const;
  void restore(const State& state);

  ColumnFitter fitter() { return {usual_, gate_}; }
  void commit(ColumnFitter& fitter, ForwardingTables& forwarding);
  ChannelOrder order() const { return gate_.order(); }

  // In links priced.
  double work() const { return static_cast<double>(moves_.work() + gate_.work() + bookkeeping_); }
  std::size_t bundle_count() const { return traffic_.bundles.size(); }

 private:
  template <class Visit>
  void for_each_hop(const Communicator& communicator, Visit visit);
  template <class Visit>
  void for_each_chosen(bool Receiver::*flag, Visit visit);
  template <class Visit>
  void for_each_turn(Visit visit);
  void add_loads(const Communicator& communicator, float sign);

  double allowed_work() const;
  double work_done() const { return work() / allowed_work(); }
  bool select_receivers();
  void protect_running_jobs();
  void set_flood_levels(const std::vector<JobTimes>& times);
  void improve(Receiver& to, unsigned round, float heat);
  void improve_all(unsigned round, float heat);
  void end_round(unsigned negotiated_slots);
  void anneal(double first_noise, unsigned negotiated_slots);
  void route_rings_first();
  std::vector<JobTimes> mark_slow_rings();
  void drop_unused_turns();
  bool follows(const Receiver& to, std::span<const PortNumber> column) const;

  const UsualRoutes& usual_;
  const ForwardingTables& start_;
  const SearchTask& task_;
  JobTraffic traffic_;
  LinkPrices prices_;
  SenderTree viewer_;
  TurnGate gate_;
  TreeMoves moves_;

  std::vector<Communicator*> moving_;
  std::size_t moving_receivers_ = 0;
  std::size_t moving_bundles_ = 0;
  std::uint64_t bookkeeping_ = 0;  // work outside the path searches, in links priced
  // By job.
  std::vector<JobTimes> before_;
  std::vector<float> protests_;
  std::vector<float> flood_leeway_;
  std::vector<float> flood_levels_;
};

}  // namespace osmlash
