// Translates an earlier routing onto a changed graph. It makes no route of its own.
#pragma once

#include "routing/passes/routing.h"
#include "routing/paths/paths.h"
#include "routing/repair/matching.h"
#include "routing/repair/orphans.h"

namespace osmlash {

class Inheritance {
 public:
  Inheritance(const SwitchGraph& graph, const SwitchGraph& old_graph, const Routing& old)
      : graph_(graph), old_graph_(old_graph), old_(old), match_(graph, old_graph) {}

  std::vector<Break> lost_cables() const;
  // Empty if there is none.
  IdVector<LinkId, std::uint8_t> new_links() const;

  // The entries toward LIDs that are still on their switch.
  void copy_entries(ForwardingTables& forwarding) const;
  // With what is left of the escape trees.
  Layering layering() const;
  std::vector<LinkRanks> ranks() const;

  // Whether the old routing has a repair state, and has lost nothing but cables.
  bool state_applies() const;
  // The loads, which then still count the broken routes. Returns the dependencies.
  TurnLayers copy_state(Paths& paths) const;

 private:
  const SwitchGraph& graph_;
  const SwitchGraph& old_graph_;
  const Routing& old_;
  const Matching match_;
};

}  // namespace osmlash
