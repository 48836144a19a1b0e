// What each device holds. Only answers teach it anything; a write without one, a reset or another
// master makes it forget.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "controller/devices.h"
#include "engine/plan.h"
#include "fabric/schedule.h"

namespace osmlash {

// No plan has this table.
Sl2Vl unknown_sl2vl();
Sl2Vl planned_sl2vl(const Sl2VlTables& tables, const SwitchGraph& graph, PortRef out,
                    PortNumber in);
// The ports of a node that have SL2VL tables, with port 0 of a switch first.
std::vector<PortNumber> ports_with_tables(const Node& node);

struct DeviceTables {
  std::vector<std::uint8_t> entries;  // as last known, or blank
  std::vector<bool> is_known;         // for each block of them
  // By in-port and then out-port; a host's in-port is 0. Empty if all are unknown.
  std::vector<std::vector<Sl2Vl>> sl2vl;
  std::map<std::uint32_t, Block> arbitration;  // by port and block, as in a switch's modifier
  // Blocks that another master wrote, by modifier. Ours are within DeviceRecord::trees().
  std::map<std::uint32_t, Block> foreign_multicast;
  bool multicast_is_known = false;

  Sl2Vl sl2vl_at(PortNumber in, PortNumber out) const {
    return sl2vl.empty() ? unknown_sl2vl() : sl2vl[raw(in)][raw(out)];
  }
};

class DeviceRecord {
 public:
  // After a discovery: forgets the devices that are out of sight, and what a reset wipes.
  void follow(const Subnet& subnet);
  // Notes what the answers prove. Returns the packets that did not do their job.
  std::vector<const Packet*> absorb(const Subnet& subnet, std::span<const Packet> packets);
  // Every switch has taken multicast tables within these trees.
  void note_trees(const RoutedFabric& routed, std::vector<MulticastTree> trees);

  // What must be read of a switch before an update can be proved. Nothing if it carries no traffic.
  std::vector<Packet> reads_of(const Subnet& subnet, NodeId id) const;
  // One VL needs no SL2VL tables, unless an earlier subnet manager left some. Those would be on
  // every switch, so it is enough to ask a few.
  std::vector<Packet> probes(const Subnet& subnet) const;
  // Whether the devices have SL2VL tables that must be kept right.
  bool manages_lanes() const { return lanes_ >= Lanes::Managed; }
  bool has_layered_lanes() const { return lanes_ == Lanes::Layered; }
  void manage_lanes_for(const PlannedTables& plan);

  const DeviceTables& of(const Node& node) const;
  // Of the switches that carry traffic, toward the LIDs in use. Empty if none does.
  std::optional<ForwardingTables> forwarding(const Subnet& subnet) const;
  std::vector<MulticastTree> trees(const SwitchGraph& graph) const;
  // Tables that no packet can meet count as the plan's. Path SLs are left to the caller.
  TablesInForce in_force(const Subnet& subnet, ForwardingTables forwarding,
                         const PlannedTables& plan) const;

 private:
  // Layered: a packet's VL depends on its in-port, so a proof needs every table.
  enum class Lanes : std::uint8_t { Unprobed, Untouched, Managed, Layered };

  void judge_probes(const Subnet& subnet, std::span<const Packet> packets);
  std::optional<SwitchSl2Vl> sl2vl_of(const Subnet& subnet, NodeId id,
                                      const PlannedTables& plan) const;

  std::unordered_map<Guid, DeviceTables> devices_;
  Lanes lanes_ = Lanes::Unprobed;
  std::shared_ptr<const RoutedFabric> trees_;
};

}  // namespace osmlash
