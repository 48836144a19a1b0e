// Every limit and default of osmlash. `osmlash limits` prints them.
#pragma once

#include <cstddef>

namespace osmlash::limits {

// The highest unicast LID.
inline constexpr unsigned max_unicast_lid = 0xbfff;
// The highest port number of a node.
inline constexpr unsigned max_port = 254;
// Data VLs that InfiniBand defines; VL15 carries management packets only.
inline constexpr unsigned max_data_vls = 15;
// A partitions.conf above this size is refused.
inline constexpr std::size_t max_partitions_bytes = std::size_t{16} << 20;
// A topology file above this size is refused.
inline constexpr std::size_t max_topology_bytes = std::size_t{256} << 20;
// A routing dump above this size is refused.
inline constexpr std::size_t max_dump_bytes = std::size_t{8} << 30;

}  // namespace osmlash::limits
