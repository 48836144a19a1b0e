// Limits of the checker and the metrics.
#pragma once

#include <cstddef>

namespace osmlash::limits {

// Random pairings of the hosts over which bandwidth is averaged.
inline constexpr unsigned bandwidth_pairings = 200;
// Lost pairs, and places that drop packets, that a verdict names. All are counted.
inline constexpr std::size_t max_examples = 8;
// The checker starts a thread only for this many forwarding entries.
inline constexpr std::size_t min_entries_per_check_thread = 400'000;
// The checker starts no more threads than fit in this much scratch space.
inline constexpr std::size_t max_check_scratch_bytes = std::size_t{192} << 20;
// Buffers from which the checker looks for a shorter credit loop than the first it finds.
inline constexpr std::size_t max_loop_searches = 32;

}  // namespace osmlash::limits
