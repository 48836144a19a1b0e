// Carries out an update schedule. OpenSM sends whatever the routing callback leaves in its tables,
// all at once, so that leaves the old entries there, and the batches follow when OpenSM is done.
#pragma once

#include <functional>

#include "engine/diff.h"
#include "plugin/routing/held_tables.h"

namespace osmlash {

class ScheduleSender {
 public:
  ScheduleSender(osm_opensm_t& osm, SmpSender& sender) : osm_(osm), sender_(sender) {}

  // In the routing callback. `held` may be null if the schedule has no batches.
  void prepare(const Plan& plan, UpdateSchedule schedule, const ForwardingTables* held);
  // Afterwards, without the lock. Stops after a batch that did not land whole, and returns false;
  // the next routing then starts from what the switches hold.
  bool carry_out(const Plan& plan, const std::function<void()>& send_lanes);

  // Under the lock: the trees that multicast may use now.
  const std::vector<EscapeTree>& multicast_trees(const Plan& plan) const {
    return schedule_.batches.empty() ? plan.routing.layering.escape_trees : schedule_.kept_trees;
  }
  // Without the lock. False if a switch did not answer.
  bool renew_multicast();

  // An end of each cable that would not become active, and still is not.
  std::vector<PortRef> stuck_cables(const RoutedFabric& seen);
  // Without the lock: whether one of them has become active since.
  bool has_freed_cable() const;

 private:
  bool send(const Plan& plan, std::span<const EntryWrite> writes);
  bool send_first_batch(const Plan& plan);
  std::set<std::pair<Guid, PortNumber>> idle_ports_needed(const Plan& plan) const;

  osm_opensm_t& osm_;
  SmpSender& sender_;
  UpdateSchedule schedule_;  // no batches once it is carried out
  std::set<std::pair<Guid, PortNumber>> stuck_;
};

}  // namespace osmlash
