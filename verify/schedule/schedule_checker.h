// Judges a change of the devices' tables under running traffic. While a step is in flight, any
// subset of its writes may have landed, and each subset is a mix. A step that is cut short leaves
// one of its mixes, so the verdict covers that too.
#pragma once

#include "fabric/schedule.h"
#include "verify/checker.h"

namespace osmlash {

struct ScheduleVerdict {
  std::optional<std::size_t> unsafe_step;  // the first, counted from 0
  // Why: one of these.
  std::optional<Lid> circling;  // in some mix its packets circle, and they did not before
  std::vector<LoopStep> loop;   // among the dependencies of all mixes; it names no packets

  bool reaches_goal = false;
  // In some mix, a switch that delivered these before the step does not. Sorted.
  std::vector<Lid> withdrawn;
  // Some steps have a credit loop, but no dependency that the tables before them lacked.
  bool starts_with_loop = false;
  // Some pair's SL changes to one that matters. Later steps are proved only for the new SLs.
  bool outdates_connections = false;

  bool sound() const { return !unsafe_step && reaches_goal; }
};

// Each pair sends on its path SL, and where all pairs have one SL, hosts send on every other too.
// Where there are several groups of SLs, group 0 is the LIDs that nobody talks to.
// A packet's dependencies count even if it is discarded later. A switch with unknown SL2VL tables
// may hold any. One with unknown forwarding counts as blank until it is written, so the packets
// that it forwards before that are left out. Only LIDs of endpoints count, and drops are left to
// check().
//
// The goal itself, with all cables active, is left to check() too. `goal_proof` is check()'s for
// it, and saves following what already agrees with it.
//
// The verdict is the same for any number of threads. Throws std::invalid_argument if tables or
// writes do not belong to the goal's graph, or a batch is unsorted or writes an entry twice.
ScheduleVerdict check_schedule(const TablesInForce& in_force, const Schedule& steps,
                               const RoutedFabric& goal, const Proof* goal_proof = nullptr,
                               unsigned threads = 1);

// Printable lines, which count steps from 1. None if it is sound.
std::vector<std::string> describe(const Fabric& fabric, const SwitchGraph& graph,
                                  const ScheduleVerdict& verdict);

}  // namespace osmlash
