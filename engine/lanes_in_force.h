// Reads what the SL2VL tables, path SLs and multicast trees in force mean for a schedule.
#pragma once

#include "engine/plan.h"
#include "fabric/schedule.h"

namespace osmlash {

// Safe whatever the VLs and SLs are. It has no escape tree.
Layering one_vl_layering(const SwitchGraph& graph);

// The tables for the first link of a route and for its other links, as in LaneMap.
struct LanesInForce {
  // Looks at one pair of cables in each switch that is known. Tables that differ count as one VL.
  LanesInForce(const SwitchGraph& graph, const TablesInForce& in_force);

  // It has no escape trees.
  Layering layering(const SwitchGraph& graph, const PathSls& sls) const;
  // The tables in force, with these lanes in the switches that are unknown or have inactive cables.
  Sl2VlTables extended(const TablesInForce& in_force, const Plan& plan) const;

  Sl2Vl entry;
  Sl2Vl inner;
  bool is_known = false;
};

// The cables that multicast keeps while the entries change: for each of the plan's trees, a part of
// it.
class KeptMulticast {
 public:
  KeptMulticast(const SwitchGraph& graph, std::span<const MulticastTree> in_force,
                std::span<const MulticastTree> planned);

  // Leaves the same cables in every tree.
  void keep_only(const EscapeTree& cables);
  // Empty if every group in force keeps its cables.
  std::optional<WriteMulticast> pruning() const;
  // The cables in force on the SLs of the first tree.
  const EscapeTree& old_cables() const { return used_.front(); }

  std::vector<EscapeTree> trees;

 private:
  const SwitchGraph& graph_;
  std::span<const MulticastTree> planned_;
  std::vector<EscapeTree> used_;    // by any tree in force that has one of its SLs
  std::vector<EscapeTree> common_;  // by all of those
};

}  // namespace osmlash
