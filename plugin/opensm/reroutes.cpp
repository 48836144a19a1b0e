#include "plugin/opensm/reroutes.h"

#include <utility>

namespace osmlash {

void Reroutes::ask() {
  const SubnetLock lock(osm_);
  if (!engine_runs_ || osm_.subn.sm_state != IB_SMINFO_STATE_MASTER) return;
  asked_ = true;
  osm_.subn.force_reroute = TRUE;
  osm_sm_signal(&osm_.sm, OSM_SIGNAL_SWEEP);
}

bool Reroutes::take() {
  engine_runs_ = true;
  // If it came during this sweep, the flag is still up, and would pass for the console's next time.
  if (asked_) osm_.subn.force_reroute = FALSE;
  return std::exchange(asked_, false);
}

}  // namespace osmlash
