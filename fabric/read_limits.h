// Limits of the topology and dump readers and writers.
#pragma once

#include <cstddef>

namespace osmlash::limits {

// A file that describes more ports than this, cabled or not, is refused.
inline constexpr std::size_t max_fabric_ports = std::size_t{4} << 20;
// Forwarding tables that were dumped this much earlier than the cabling are reported as old.
inline constexpr unsigned max_dump_age_gap_seconds = 3600;
// ibdmchk's file of path SLs takes a line for each pair, and is left out above this many.
inline constexpr std::size_t max_ibdmchk_paths = 50'000'000;

}  // namespace osmlash::limits
