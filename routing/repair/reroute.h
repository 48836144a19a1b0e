// Moves the routes that broke, or that a new link improves, within the layers.
#pragma once

#include "routing/passes/layers.h"
#include "routing/repair/reattach.h"

namespace osmlash {

struct Damage {
  std::vector<Break> breaks;
  IdVector<Lid, std::uint8_t> incomplete;   // some switch has no route
  IdVector<LinkId, std::uint8_t> is_new{};  // empty if no link is
  bool breaks_explain_all = false;          // no route is missing for another reason
  float jitter_range = 0;                   // see try_reattach
};

// Both functions throw NoEscape.
class Rerouter {
 public:
  Rerouter(Paths& paths, Layers& layers, const Damage& damage);

  // For a destination whose whole routes are in the loads and the layers already.
  void reroute(const Destination& destination);
  // For one whose routes are in neither.
  void admit(const Destination& destination);

 private:
  void mend(const Destination& destination, bool orphans_alone);
  std::span<const LayerSet> orphans_transit(std::span<const Layer> layer_of);
  bool try_orphans_alone(const TreeGoal& goal, const Destination& destination);
  void count_orphans_routes(const Destination& destination, std::int32_t receivers);
  void regrow(const TreeGoal& goal, const Destination& destination);
  bool leads_over_new_link(LinkId link) const;

  const SwitchGraph& graph_;
  Paths& paths_;
  Layers& layers_;
  const Damage& damage_;
  LayeredTree tree_;
  TreeSearch search_;
  TreeReader reader_;
  Orphans orphans_;
  IdVector<SwitchId, LayerSet> transit_;
  IdVector<SwitchId, std::uint8_t> intact_;
  std::vector<LinkId> route_;
};

}  // namespace osmlash
