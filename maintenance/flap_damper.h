// Decides which cables between switches, and which switches, are held out of use because they flap.
//
// A part that fails once is trusted when it returns. After a second failure it is held from its
// return on, and each further one doubles the hold. A cable that goes with its switch has not
// failed. Times are by the wall clock, so that holds outlast the process.
#pragma once

#include <map>
#include <span>

#include "engine/inventory.h"
#include "maintenance/wall_time.h"

namespace osmlash {

struct FlapDamper {
  struct Record {
    unsigned failures = 0;
    std::chrono::seconds length{};
    WallTime until{};
    bool is_up = true;
    bool has_just_failed = false;  // and has not returned since
    bool is_held = false;          // as of the last observation
    bool operator==(const Record&) const = default;
  };

  // After each sweep's discovery. A first hold of no length turns damping off.
  void observe(const Inventory& inventory, std::span<const TopologyChange> changes, WallTime now,
               std::chrono::seconds first_hold);
  // When the first hold ends.
  WallTime next_release() const;

  bool operator==(const FlapDamper&) const = default;

  std::map<PortRef, Record> records;  // by the inventory's ids
};

// Whether the switch or cable at `part` is at that port, or for a whole node, at any of its ports.
bool touches(const Fabric& fabric, PortRef part, PortRef place);

}  // namespace osmlash
