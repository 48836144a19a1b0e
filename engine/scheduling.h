// The way from the tables in force to a plan's.
#pragma once

#include "engine/plan.h"
#include "fabric/schedule.h"

namespace osmlash {

// A routing on the graph that it was made for.
struct RoutingInForce {
  const SwitchGraph& graph;
  const Routing& routing;
};

struct ProvedSchedule {
  // Leaves the devices with all of the plan's tables. A step that would change nothing is left out.
  Schedule steps;
  EntryChanges changes;
  // The last resort: these lose routes that work, until a later step gives them their new ones.
  std::vector<Lid> withdrawn{};
  // The tables in force can loop, so the first steps only break those loops.
  bool breaks_old_loops = false;
  // Some pair gets another SL, and the new tables are not safe on every SL. From the announcement
  // on, the proof leaves out the connections that were made before it.
  bool outdates_connections = false;
  // Why the checker refused each better schedule, as it may with tables of another origin.
  std::vector<std::string> refutations{};
};

// Always finds one, which the checker has proved; throws std::logic_error if that refutes even the
// last resort. `last` is what was sent last, if anything, and serves only as a hint.
ProvedSchedule schedule_update(const TablesInForce& in_force, const Plan& plan,
                               const RoutingInForce* last);

}  // namespace osmlash
