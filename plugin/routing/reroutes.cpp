#include "plugin/routing/reroutes.h"

#include <utility>

namespace osmlash {

void Reroutes::grant(Actions::Wish wish) {
  if (wish == Actions::Wish::None || !daemon_.is_master()) return;
  osm_opensm_t& osm = daemon_.osm;
  const SubnetLock lock(osm);
  asked_ = asked_ || wish == Actions::Wish::Reroute;
  (wish == Actions::Wish::Reroute ? osm.subn.force_reroute : osm.subn.force_heavy_sweep) = TRUE;
  if (wish != Actions::Wish::HeavySweepWhenDue) osm_sm_signal(&osm.sm, OSM_SIGNAL_SWEEP);
}

bool Reroutes::take() {
  // If it came during this sweep, the flag is still up, and would pass for the console's next time.
  if (asked_) daemon_.osm.subn.force_reroute = FALSE;
  return std::exchange(asked_, false);
}

}  // namespace osmlash
