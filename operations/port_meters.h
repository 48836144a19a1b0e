// Turns readings of the ports' counters into rates, and judges which ports have too many errors.
//
// A link may have some: IBA allows one bit in 10^12. Each port has a leaky bucket that drains at a
// multiple of that rate, so chance does not fill it, and a lasting excess does.
#pragma once

#include <map>
#include <span>

#include "maintenance/counter_report.h"

namespace osmlash {

// What the counters of a port have risen by.
struct CounterReading {
  Place port{};
  std::chrono::steady_clock::time_point time{};
  std::chrono::seconds counted_for{};  // less than since the last reading, if they were reset
  std::uint64_t symbol_errors = 0;
  std::uint64_t receive_errors = 0;
  std::uint64_t link_errors = 0;  // recoveries, integrity errors and overruns: each stalls the link
  std::uint64_t times_down = 0;
  std::uint64_t xmit_wait = 0;
};

class PortMeters {
 public:
  void add(std::span<const CounterReading> readings, const Fabric& fabric, WallTime now);
  // Forgets the ports that have not been read for several periods.
  CounterReport report(std::chrono::steady_clock::time_point now, std::chrono::seconds period);

 private:
  struct Meter {
    CounterReading last;
    unsigned readings = 1;
    double excess = 0;
    double errors_per_second = 0;  // in the last bad reading
    double ticks_per_second = 0;
    unsigned bad_readings = 0;  // since the bucket ran over
    unsigned clean_readings = 0;
    WallTime last_bad{};
  };

  static void advance(Meter& meter, const CounterReading& reading, double mbps, WallTime now);

  std::map<Place, Meter> meters_;
};

}  // namespace osmlash
