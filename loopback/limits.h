// The limits and defaults for local ports.
#pragma once

#include <chrono>
#include <cstddef>

namespace osmlash::limits {

// The highest LMC: a port then has 128 LIDs.
inline constexpr unsigned max_lmc = 7;
// Local adapters that are looked at, virtual functions included.
inline constexpr int max_local_adapters = 1024;
// A management packet is sent this often, each time with this long to be answered.
inline constexpr int local_smp_attempts = 3;
inline constexpr std::chrono::milliseconds local_smp_timeout{500};
// The plugin looks at the local ports this often, or every sweep_interval if that is shorter.
inline constexpr std::chrono::seconds loopback_poll_period{10};
// The wait before a failed port is tried again doubles up to this.
inline constexpr std::chrono::seconds max_loopback_retry_wait{600};
// A record of given LIDs above this size is ignored.
inline constexpr std::size_t max_lid_record_bytes = std::size_t{1} << 20;

}  // namespace osmlash::limits
