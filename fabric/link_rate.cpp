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

constexpr std::string_view fdr10_name = "FDR10";
constexpr std::array<Speed, 9> speeds{{{"SDR", 2'500},
                                       {"DDR", 5'000},
                                       {"QDR", 10'000},
                                       {fdr10_name, 10'000},
                                       {"FDR", 14'000},
                                       {"EDR", 25'000},
                                       {"HDR", 50'000},
                                       {"NDR", 100'000},
                                       {"XDR", 200'000}}};

}  // namespace

LaneSpeed lane_speed_named(std::string_view speed) {
  const auto* found = std::ranges::find(speeds, speed, &Speed::name);
  return found == speeds.end() ? LaneSpeed{} : LaneSpeed{found->lane_mbps, speed == fdr10_name};
}

LaneSpeed lane_speed_of_signal(double gbps) {
  constexpr double most_overhead = 1.1;
  const auto* found = std::ranges::find_if(speeds, [&](const Speed& speed) {
    return gbps * 1000 >= speed.lane_mbps && gbps * 1000 < speed.lane_mbps * most_overhead;
  });
  return {found == speeds.end() ? 0 : found->lane_mbps};
}

void set_lane_speed(Port& port, LaneSpeed speed) {
  port.mbps = port.width * speed.mbps;
  port.is_fdr10 = speed.is_fdr10;
}

// Each bit doubles the speed of the one before, except that FDR is faster than half of EDR.
std::uint32_t lane_mbps_of_masks(unsigned speed, unsigned extended_speed) {
  if (extended_speed == 0) return 2'500 * std::bit_floor(speed | 1U);
  return std::max(14'000U, 12'500 * std::bit_floor(extended_speed));
}

std::uint8_t width_of_mask(unsigned mask) {
  for (const auto& [bit, width] : {std::pair{8U, 12}, {4U, 8}, {2U, 4}, {16U, 2}, {1U, 1}}) {
    if ((mask & bit) != 0) return static_cast<std::uint8_t>(width);
  }
  return Port{}.width;
}

void set_link_rate(Port& port, const ActiveLink& link) {
  port.width = width_of_mask(link.width);
  const unsigned extended = link.has_extended_speeds ? link.extended_speed : 0;
  const LaneSpeed speed{lane_mbps_of_masks(link.speed, extended)};
  const LaneSpeed fdr10 = lane_speed_named(fdr10_name);
  set_lane_speed(port, link.is_fdr10 && speed.mbps == fdr10.mbps ? fdr10 : speed);
}

std::string_view speed_name_of(const Port& port) {
  if (port.mbps == 0) return "???";
  if (port.is_fdr10) return fdr10_name;
  const auto distance = [&](const Speed& speed) {
    return std::abs(std::int64_t{speed.lane_mbps} * port.width - port.mbps);
  };
  return std::ranges::min(speeds, {}, distance).name;
}

}  // namespace osmlash
