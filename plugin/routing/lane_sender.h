// Sends the SL2VL and arbitration tables that differ from OpenSM's cache of the devices' answers.
//
// A table that is unknown, or on its way, is marked in that cache with a value that no plan has. So
// one that did not arrive shows as a difference, whatever the next plan wants there.
#pragma once

#include <set>

#include "plugin/opensm/missing_tables.h"
#include "plugin/opensm/smp_sender.h"
#include "plugin/routing/lane_tables.h"

namespace osmlash {

class LaneSender {
 public:
  LaneSender(osm_opensm_t& osm, SmpSender& sender, MissingTables& missing)
      : osm_(osm), sender_(sender), missing_(missing) {}

  // On the sweeper thread, without the subnet's lock. Returns when the devices have answered, and
  // adds those that are left without their tables to the record.
  void send(const Plan& plan);
  // After a sweep in which we sent nothing, ports may have been reset behind our back.
  void forget() { known_ports_.clear(); }

 private:
  bool finds_leftover_tables(const Plan& plan);
  void mark_unknown_tables(const Plan& plan);
  std::vector<Smp> packets_for(const Plan& plan, NodeId id) const;
  void serve_batch(const Plan& plan, std::vector<NodeId>& waiting);

  osm_opensm_t& osm_;
  SmpSender& sender_;
  MissingTables& missing_;
  bool probed_ = false;
  bool in_charge_ = false;  // the devices hold tables that we must keep right
  std::set<std::pair<Guid, PortNumber>> known_ports_;
  std::set<Guid> single_writes_only_;  // switches that did not take a write to all ports
};

}  // namespace osmlash
