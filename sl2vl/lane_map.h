// Decides which VLs stand for the routing's lanes, and derives every SL2VL and arbitration table.
//
// Only links between switches can be part of a credit loop. Beside OpenSM's own QoS, all other
// ports therefore keep the operator's tables.
#pragma once

#include <algorithm>
#include <optional>

#include "sl2vl/diagnostics.h"
#include "sl2vl/qos_settings.h"

namespace osmlash {

// What a routing needs. With several layers, the SLs from first_vl on select them, and the second
// layer shares its VL with the entry lane.
struct LaneNeeds {
  unsigned layers = 1;
  bool entry_lane = false;

  unsigned first_vl = 0;  // lower VLs are not used between switches
  unsigned vl_limit = 1;  // VLs that all links between switches operate

  unsigned vl_count() const { return std::max(layers, entry_lane ? 2U : 1U); }
};

struct ArbitrationCapacity {
  unsigned high = 64;
  unsigned low = 64;
};

class LaneMap {
 public:
  LaneMap() = default;
  LaneMap(const LaneNeeds& needs, std::optional<QosSettings> qos);

  // An SL that selects no layer travels in the first.
  unsigned layer_of(Sl sl) const {
    const unsigned layer = raw(sl) - needs_.first_vl;
    return layer < needs_.layers ? layer : 0;
  }
  // False if the devices can keep the tables that they have from power-on.
  bool changes_tables() const { return remaps_ || qos_.has_value(); }
  // SLs that the operator sends to VL15 somewhere, and that routing leaves so.
  SlSet deliberate_drops() const { return drops_; }
  const std::vector<LaneDiagnostic>& diagnostics() const { return diagnostics_; }
  // The same as sentences, each once.
  std::vector<std::string> warnings() const;

  Sl2VlTables sl2vl(const Fabric& fabric, const SwitchGraph& graph) const;
  Arbitration arbitration(const Fabric& fabric, PortRef port, ArbitrationCapacity capacity) const;

 private:
  void assign_layers();
  void assign_classes();
  void keep_routed_sls(PortQos& settings);
  const PortQos& settings_of(const Fabric& fabric, PortRef port) const;
  Sl2Vl edge_table(const Fabric& fabric, PortRef out, Sl2Vl lanes) const;
  Arbitration arbitration_for(const PortQos& settings, bool between_switches, unsigned data_vls,
                              ArbitrationCapacity capacity, bool* starved) const;

  LaneNeeds needs_;
  std::optional<QosSettings> qos_;
  bool remaps_ = false;
  SlSet routed_ = 1;
  SlSet drops_ = 0;
  // Between switches: for a packet's first link, and for the rest.
  Sl2Vl entry_;
  Sl2Vl inner_;
  std::vector<LaneDiagnostic> diagnostics_;
};

}  // namespace osmlash
