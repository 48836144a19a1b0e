// Both directions of a pair share one SL, so a pair can move to another layer only with its route
// back. This finds that route where each switch has one sink tree.
#pragma once

#include "routing/cdg/channel_dependency_graph.h"
#include "routing/paths/paths.h"

namespace osmlash {

class ReturnRoutes {
 public:
  ReturnRoutes(const Paths& paths, ChannelDependencyGraph& cdg);

  // The layers that are not known to refuse the route from `from` to `to`.
  LayerSet open_layers(SwitchId from, SwitchId to) const;
  bool try_add(SwitchId from, SwitchId to, Layer layer);

 private:
  template <class Visit>
  bool all_turns(SwitchId from, SwitchId to, Visit visit) const;

  const Paths& paths_;
  ChannelDependencyGraph& cdg_;
  IdVector<SwitchId, Lid> lid_of_;  // 0 for a switch that has no tree yet
};

}  // namespace osmlash
