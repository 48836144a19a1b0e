// Keeps OpenSM's QoS code from sending SL2VL and arbitration tables, so that the plugin is the only
// writer with -Q too. OpenSM's own writes take a switch through a wrong table, never give up on a
// dead one, and do not tell who refused.
//
// No option stops just those writes. But OpenSM sends no table to a port that has none, so from the
// end of routing until the plugin's turn its copy of each PortInfo says so.
#pragma once

#include <cstdint>
#include <vector>

#include "plugin/opensm/opensm.h"

namespace osmlash {

// The caller holds the subnet's lock.
class QosBypass {
 public:
  void begin(osm_subn_t& subnet);
  // Must come at the next sweep event, before OpenSM sets a PortInfo or drops a node.
  void end(osm_subn_t& subnet) noexcept;
  bool is_on() const { return !hidden_.empty(); }

 private:
  struct Hidden {
    ib_net64_t node;
    std::uint8_t port;
    ib_net32_t maps_sls;
    std::uint8_t high_entries;
    std::uint8_t low_entries;
  };

  std::vector<Hidden> hidden_;
};

}  // namespace osmlash
