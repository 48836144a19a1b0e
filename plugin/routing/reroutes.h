// Has OpenSM sweep, or only route again. It has one flag for the latter, which its console's
// "reroute" also sets, so this remembers whose request it is.
#pragma once

#include "controller/events.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

class Reroutes {
 public:
  explicit Reroutes(const Daemon& daemon) : daemon_(daemon) {}

  // From any thread, without the subnet's lock. A standby catches up when it takes over.
  void grant(Actions::Wish wish);
  // For the engine as it starts, under the lock: whether this routing was our wish.
  bool take();

 private:
  const Daemon& daemon_;
  bool asked_ = false;
};

}  // namespace osmlash
