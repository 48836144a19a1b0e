// A plan's SL2VL and arbitration tables in the form that OpenSM sends and caches.
#pragma once

#include <unordered_map>

#include "engine/plan.h"
#include "plugin/opensm/opensm.h"

namespace osmlash {

ib_slvl_table_t to_wire(Sl2Vl table);

// Blocks 0 and 1 are the low-priority table, 2 and 3 the high-priority one.
inline constexpr unsigned arbitration_blocks = 4;
// How many entries of that block the port has.
unsigned entries_in_block(const osm_physp_t& physp, unsigned block);

class LaneTables {
 public:
  explicit LaneTables(const Plan& plan);

  // Nothing for a port that the plan does not know.
  std::optional<PortRef> find(const osm_physp_t& physp) const;
  // The in-port counts only on a switch.
  Sl2Vl sl2vl(PortRef out, PortNumber in) const;
  ib_vl_arb_table_t arbitration(PortRef port, const osm_physp_t& physp, unsigned block) const;

 private:
  const Plan* plan_;
  std::unordered_map<Guid, NodeId> node_of_;
};

}  // namespace osmlash
