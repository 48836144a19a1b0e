// Decides which cables between switches are held out of use because their errors go on.
//
// A hold lasts as long as a flapping cable's, doubles when it is needed again, and does not end
// while the cable still errs. Ports are the inventory's.
#pragma once

#include "maintenance/condition.h"
#include "maintenance/counter_report.h"

namespace osmlash {

struct ErrorDamper {
  struct Record {
    unsigned holds = 0;
    std::uint64_t turn = 0;  // where not all can be held, the earlier stay so
    WallTime until{};
    bool is_held = false;
    bool operator==(const Record&) const = default;
  };

  // Each returns whether a hold began, or ended. `erring` has the worst first.
  bool begin_holds(std::span<const ErringCable> erring, WallTime now,
                   std::chrono::seconds first_hold);
  bool end_holds(std::span<const ErringCable> erring, Metering metering, WallTime now,
                 std::chrono::seconds first_hold);
  // By their turns.
  std::vector<PortRef> held() const;

  bool operator==(const ErrorDamper&) const = default;

  std::map<PortRef, Record> records;
};

// The cables in sight at the report's ports, each once and the worst first.
std::vector<ErringCable> erring_cables(const Inventory& inventory, const CounterReport& report);

}  // namespace osmlash
