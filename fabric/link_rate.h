// A link's speed, width and VLs, as the InfiniBand tools print them.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "fabric/fabric.h"

namespace osmlash {

struct LaneSpeed {
  std::uint32_t mbps = 0;  // nominal; 0: not a speed that we know
  bool is_fdr10 = false;
  auto operator<=>(const LaneSpeed&) const = default;
};

// For a name such as "EDR".
LaneSpeed lane_speed_named(std::string_view speed);
// For a lane that signals at so many Gb/s, such as 25.78125.
LaneSpeed lane_speed_of_signal(double gbps);
// For all the lanes of the port's width.
void set_lane_speed(Port& port, LaneSpeed speed);

// Tells which of two links carries more. FDR10 does at QDR's nominal rate, by its encoding.
inline std::uint32_t comparable_mbps(const Port& port) {
  return port.is_fdr10 ? port.mbps / 4 * 5 : port.mbps;
}

// The name of the speed that is nearest to that of the port's lanes, or "???" if that is unknown.
std::string_view speed_name_of(const Port& port);

// The fastest speed and the greatest width in PortInfo's masks. An extended speed overrides.
std::uint32_t lane_mbps_of_masks(unsigned speed, unsigned extended_speed);
std::uint8_t width_of_mask(unsigned mask);

// Masks from a PortInfo.
struct ActiveLink {
  unsigned width;
  unsigned speed;
  unsigned extended_speed;
  bool has_extended_speeds;  // on a switch, only port 0's capability mask tells
  bool is_fdr10 = false;     // from Mellanox's extended PortInfo
};
void set_link_rate(Port& port, const ActiveLink& link);

constexpr bool is_link_width(std::uint64_t lanes) {
  return lanes == 1 || lanes == 2 || lanes == 4 || lanes == 8 || lanes == 12;
}

// VLCap and OperationalVLs count VLs with the codes 1 to 5, for 1, 2, 4, 8 and 15.
inline constexpr unsigned highest_vl_code = 5;
constexpr std::uint8_t data_vls_of_code(std::uint64_t code) {
  return code >= highest_vl_code ? 15 : static_cast<std::uint8_t>(code == 0 ? 1 : 1U << (code - 1));
}
constexpr unsigned vl_code_of(unsigned data_vls) {
  return data_vls >= 15 ? highest_vl_code : std::bit_width(data_vls);
}

}  // namespace osmlash
