// Keeps OpenSM from sending forwarding, SL2VL and arbitration tables, so that the controller is the
// only writer. OpenSM's own writes go out all at once, take a switch through a wrong SL2VL table,
// never give up on a dead one, and do not tell who refused.
//
// No option stops just those writes. But OpenSM sends no forwarding block that agrees with its
// cache unless need_update is set, and no SL2VL table to a port that has none. So from the end of
// routing until the plugin's turn, its records say so.
#pragma once

#include <cstdint>
#include <vector>

#include "plugin/opensm/opensm.h"

namespace osmlash {

// The caller holds the subnet's lock.
class TableBypass {
 public:
  void begin(osm_subn_t& subnet);
  // Must come at the next sweep event, before OpenSM sets a PortInfo or drops a node.
  void end(osm_subn_t& subnet) noexcept;

 private:
  struct Hidden {
    ib_net64_t node;
    std::uint8_t port;
    ib_net32_t maps_sls;
    std::uint8_t high_entries;
    std::uint8_t low_entries;
  };

  std::vector<Hidden> hidden_;
  std::vector<std::pair<ib_net64_t, unsigned>> switch_needs_;
  unsigned subnet_need_ = 0;
};

}  // namespace osmlash
