// A plan's SL2VL and arbitration tables in the form that OpenSM sends and caches.
#pragma once

#include "engine/plan.h"
#include "plugin/opensm/opensm.h"

namespace osmlash {

ib_slvl_table_t to_wire(Sl2Vl table);

// Blocks 0 and 1 are the low-priority table, 2 and 3 the high-priority one.
inline constexpr unsigned arbitration_blocks = 4;
// How many entries of that block the port has.
unsigned entries_in_block(const osm_physp_t& physp, unsigned block);

// The in-port counts only on a switch.
Sl2Vl planned_sl2vl(const Plan& plan, PortRef out, PortNumber in);
ib_vl_arb_table_t planned_arbitration(const Plan& plan, NodeId node, const osm_physp_t& physp,
                                      unsigned block);

}  // namespace osmlash
