#include "fabric/link_rate.h"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace osmlash {
namespace {

struct Speed {
  std::string_view name;
  std::uint32_t lane_mbps;
};

constexpr std::array<Speed, 9> speeds{{{"SDR", 2'500},
                                       {"DDR", 5'000},
                                       {"QDR", 10'000},
                                       {"FDR10", 10'000},
                                       {"FDR", 14'000},
                                       {"EDR", 25'000},
                                       {"HDR", 50'000},
                                       {"NDR", 100'000},
                                       {"XDR", 200'000}}};

}  // namespace

std::optional<std::uint32_t> lane_mbps_of(std::string_view speed) {
  const auto* found = std::ranges::find(speeds, speed, &Speed::name);
  if (found == speeds.end()) return std::nullopt;
  return found->lane_mbps;
}

std::string_view speed_name_of(const Port& port) {
  const auto distance = [&](const Speed& speed) {
    return std::abs(std::int64_t{speed.lane_mbps} * port.width - port.mbps);
  };
  return std::ranges::min(speeds, {}, distance).name;
}

}  // namespace osmlash
