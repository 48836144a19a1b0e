// What the ports' counters have shown.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "maintenance/part.h"
#include "maintenance/wall_time.h"

namespace osmlash {

enum class Metering : std::uint8_t { Off, Starting, On };

inline std::string_view name_of(Metering metering) {
  constexpr std::array names{"off", "starting", "on"};
  return names.at(raw(metering));
}

// Only the ports that stand out.
struct CounterReport {
  struct Erring {
    Place port;
    double errors_per_second = 0;
    std::optional<WallTime> confirmed{};  // by its last reading, if it stays bad
    bool operator==(const Erring&) const = default;
  };
  struct Waiting {
    Place port;
    double ticks_per_second = 0;
    bool operator==(const Waiting&) const = default;
  };

  Metering metering = Metering::Off;
  std::vector<Erring> erring{};
  std::vector<Waiting> waiting{};
  bool operator==(const CounterReport&) const = default;
};

}  // namespace osmlash
