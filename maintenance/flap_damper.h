// Decides which cables between switches are held out of use because they flap.
//
// A cable that fails once is trusted when it returns. After a second failure it is held from its
// return on, and each further one doubles the hold. A cable that goes with its switch has not
// failed.
#pragma once

#include <chrono>
#include <map>
#include <span>
#include <vector>

#include "maintenance/inventory.h"

namespace osmlash {

class FlapDamper {
 public:
  using Time = std::chrono::steady_clock::time_point;

  struct Hold {
    Part cable;
    unsigned failures = 0;
    std::chrono::seconds length{};
    Time until;
  };

  // After each sweep's discovery. A first hold of no length turns damping off.
  void observe(std::span<const Happening> news, Time now, std::chrono::seconds first_hold);
  // Of cables that are up, as of the last observation.
  std::vector<Hold> holds() const;
  // Ends the holds at a port or a switch, and forgets the failures there.
  void release(Place place);

 private:
  struct Record : Hold {
    bool is_up = true;
    bool has_just_failed = false;  // and has not returned since
    bool is_held = false;
  };

  void note_cable(const Happening& happening, Time now, std::chrono::seconds first_hold);

  std::map<Place, Record> records_;  // by the near end
};

}  // namespace osmlash
