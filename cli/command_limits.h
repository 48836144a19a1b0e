// Limits and defaults of the commands that route and verify.
#pragma once

#include <cstddef>

namespace osmlash::limits {

// A node name map above this size is refused.
inline constexpr std::size_t max_name_map_bytes = std::size_t{16} << 20;
// Cables that `route --weakest` lists by default.
inline constexpr std::size_t default_weakest_cables = 10;
// `route --weakest` tries as many cables as fit into this many forwarding entries in all.
inline constexpr std::size_t weakest_trial_entries = 50'000'000;
// Requests to a switch, and to the SA, that a live scan has on the way at once.
inline constexpr std::size_t live_smps_at_once = 4;
inline constexpr std::size_t live_queries_at_once = 8;
// A live scan asks the SA about every pair of LIDs if there are no more than this many.
inline constexpr std::size_t live_exact_pairs = 50'000;
// Above that it takes a short cut, and confirms the answers on this many random pairs.
inline constexpr std::size_t live_sample_pairs = 5'000;
// If that fails it asks about every pair after all, but above this many only with --all-paths.
inline constexpr std::size_t live_fallback_pairs = 2'000'000;
// A page draws the links of at most this many pairs of switches, the busiest ones.
inline constexpr std::size_t max_drawn_links = 20'000;

}  // namespace osmlash::limits
