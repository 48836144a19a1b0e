// Both directions of a pair share one SL, so a pair can move to another layer only with its route
// back. This finds that route where each switch has one tree.
#pragma once

#include "routing/draft.h"

namespace osmlash {

class TreesOfSwitches final : public ReturnRoutes {
 public:
  explicit TreesOfSwitches(Draft& draft);

  LayerSet open_layers(SwitchId from, SwitchId to) override;
  bool admit(SwitchId from, SwitchId to, Layer layer) override;

 private:
  template <class Visit>
  bool all_turns(SwitchId from, SwitchId to, Visit visit) const;

  Draft& draft_;
  IdVector<SwitchId, Lid> lid_of_;  // 0 for a switch that has no tree yet
};

}  // namespace osmlash
