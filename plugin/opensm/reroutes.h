// Lets a feature have the subnet routed again without a heavy sweep. OpenSM has one flag for that,
// which its console's "reroute" also sets, so this remembers whose request it is.
#pragma once

#include "plugin/opensm/opensm.h"

namespace osmlash {

class Reroutes {
 public:
  explicit Reroutes(osm_opensm_t& osm) : osm_(osm) {}

  // From any thread, without the subnet's lock. The next routing that starts serves all requests.
  // Does nothing on a standby, or before our engine has been called.
  void ask();

  // For the engine as it starts, under the lock: whether a feature has asked.
  bool take();
  // Under the lock.
  bool is_pending() const { return asked_; }

 private:
  osm_opensm_t& osm_;
  bool engine_runs_ = false;
  bool asked_ = false;
};

}  // namespace osmlash
