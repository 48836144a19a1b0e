// Sends the SL2VL and arbitration tables that differ from OpenSM's cache of the devices' answers.
//
// A table that is unknown, or on its way, is marked in that cache with a value that no plan has. So
// a packet that is lost shows as a difference, and is sent again.
#pragma once

#include <set>

#include "plugin/opensm/feature.h"
#include "plugin/routing/lane_tables.h"

namespace osmlash {

class LaneSender {
 public:
  explicit LaneSender(const Daemon& daemon) : daemon_(daemon) {}

  // On the sweeper thread, without the subnet's lock. Returns when the devices have answered.
  void send(const Plan& plan, const LaneTables& tables);

 private:
  bool finds_leftover_tables(const Plan& plan);
  void mark_unknown_tables(const Plan& plan);

  const Daemon& daemon_;
  unsigned failed_sweeps_ = 0;
  bool probed_ = false;
  bool in_charge_ = false;  // the devices hold tables that we must keep right
  std::set<std::pair<Guid, PortNumber>> known_ports_;
};

}  // namespace osmlash
