// Limits of the topology and dump readers.
#pragma once

#include <cstddef>

namespace osmlash::limits {

// A file that describes more ports than this, cabled or not, is refused.
inline constexpr std::size_t max_fabric_ports = std::size_t{4} << 20;
// Forwarding tables that were dumped this much earlier than the cabling are reported as old.
inline constexpr unsigned max_dump_age_gap_seconds = 3600;

}  // namespace osmlash::limits
