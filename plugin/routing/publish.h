// Writes a plan into OpenSM's switch objects. The caller holds the subnet's lock.
#pragma once

#include "engine/plan.h"
#include "plugin/opensm/opensm.h"

namespace osmlash {

// Null where OpenSM has dropped the switch since.
IdVector<SwitchId, osm_switch_t*> find_switches(osm_subn_t& subnet, const SwitchGraph& graph);

// OpenSM's dumps and its own multicast routing read these. They do not depend on the routes.
void publish_hops(osm_subn_t& subnet, const SwitchGraph& graph, unsigned threads);

// OpenSM wipes its forwarding and hop tables before each routing, and answers path queries from
// them. After one that failed, this gives it back what the switches hold and the last plan's hops.
void restore_tables(osm_subn_t& subnet, const SwitchGraph& last);

// The part that joins the members of this MLID's groups, of the tree that has their SL.
void publish_multicast(osm_opensm_t& osm, const PlannedTables& plan,
                       std::span<const MulticastTree> trees, osm_mgrp_box_t& groups);

}  // namespace osmlash
