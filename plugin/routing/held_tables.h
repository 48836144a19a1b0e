// What the switches hold. OpenSM's cache has it for those that OpenSM has written to itself; any
// other switch that carries traffic is asked.
#pragma once

#include <map>
#include <set>

#include "fabric/tables.h"
#include "plugin/opensm/smp_sender.h"

namespace osmlash {

// Whether packets can pass the port. OpenSM activates a new or returning cable only after routing.
bool is_active(const osm_switch_t& sw, PortNumber port);

class HeldTables {
 public:
  struct Entries {
    // Empty if no switch carries traffic. Those that lead to a port that is not active, or to a LID
    // that is nobody's, are left out: they deliver nothing.
    std::optional<ForwardingTables> forwarding;
    bool all_read = true;
  };

  HeldTables(osm_opensm_t& osm, SmpSender& sender) : osm_(osm), sender_(sender) {}

  // After discovery, on the sweeper thread, without the subnet's lock.
  void read_unknown();
  // Under the lock.
  Entries entries(const SwitchGraph& graph) const;
  // Once OpenSM's cache is about to hold the same. Until then, each discovery asks again.
  void forget_answers() {
    read_.clear();
    unreadable_.clear();
  }
  // A write to this switch may or may not have landed.
  void doubt(Guid sw) { doubted_.insert(sw); }

 private:
  void read(std::vector<Smp>& packets);

  osm_opensm_t& osm_;
  SmpSender& sender_;
  std::set<Guid> doubted_;
  std::map<Guid, std::vector<std::uint8_t>> read_;
  std::set<Guid> unreadable_;  // and not in OpenSM's cache either
};

}  // namespace osmlash
