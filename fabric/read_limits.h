// Limits of the topology and dump readers.
#pragma once

#include <cstddef>

namespace osmlash::limits {

// A file that describes more ports than this, cabled or not, is refused.
inline constexpr std::size_t max_fabric_ports = std::size_t{4} << 20;

}  // namespace osmlash::limits
