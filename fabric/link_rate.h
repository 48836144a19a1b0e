// A link's speed, width and VLs, as the InfiniBand tools print them.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "fabric/fabric.h"

namespace osmlash {

// The nominal rate of one lane at a speed such as "EDR".
std::optional<std::uint32_t> lane_mbps_of(std::string_view speed);

// The same for a lane that signals at so many Gb/s, such as 25.78125. 0 if no speed does.
std::uint32_t lane_mbps_of_signal(double gbps);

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
