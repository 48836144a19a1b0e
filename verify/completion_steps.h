// Patterns that go in steps, simulated event by event. In a step, each rank sends one message and
// receives one, as in MPI_Sendrecv. A message starts when both its ranks have reached the step, so
// one collision delays others, and ranks that fall out of step collide anew. Flows share the
// wires max-min fairly.
#pragma once

#include <cmath>
#include <queue>

#include "verify/completion_wires.h"

namespace osmlash::verify {

class StepSimulator {
 public:
  StepSimulator(const Wires& wires, const ForwardingTables& forwarding);

  // Of Pairwise, Ring or Tensor, whose flows must all be delivered. Each group goes through
  // size - 1 steps, or through `sample` of them, from which its time is scaled up. A cost is the
  // time that flows have lost on that wire.
  std::vector<GroupTime> run(Groups groups, double sample);

 private:
  struct Team {
    const RankGroup* group;
    std::uint32_t first_rank;
    std::vector<std::uint32_t> shifts;  // in each step, how much further on a rank's receiver is
  };
  // With the message that it is sending.
  struct Rank {
    std::uint32_t team = 0;
    std::uint32_t step = 0;
    std::uint32_t open_messages = 0;
    std::uint32_t receiver = 0;
    WireIndex narrowest = 0;  // where the message was last held up
    bool is_stale = false;    // its rate
    double start = 0;
    double full_rate = 0;
    double fair_rate = HUGE_VAL;  // while it is stale
    double rate = 0;
    double end = 0;  // at that rate
    std::vector<WireIndex> path{};
  };
  // What a wire has left for those of its flows whose rates are being renewed.
  struct Room {
    double rate = 0;
    std::uint32_t flows = 0;
    double taken = 0;  // by the others
  };
  using Arrival = std::pair<double, std::uint32_t>;

  void begin_step(std::uint32_t rank);
  void send(std::uint32_t from, std::uint32_t to);
  void deliver(std::uint32_t from);
  void mark_stale(WireIndex wire);
  void renew_rates();
  void widen_stale();
  void share_wires();
  void limit_rate(Rank& sender) const;
  void settle_rate(std::uint32_t rank);

  const Wires& wires_;
  const ForwardingTables& forwarding_;
  std::vector<std::vector<std::uint32_t>> senders_;  // by wire
  std::vector<Room> rooms_;
  SparseSums delays_;

  std::vector<Team> teams_;
  std::vector<Rank> ranks_;
  std::vector<GroupTime> times_;
  std::vector<std::uint32_t> stale_;
  std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> arrivals_;
  double now_ = 0;
  std::size_t flows_followed_ = 0;
};

}  // namespace osmlash::verify
