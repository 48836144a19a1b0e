// Limits of the partitions.conf reader.
#pragma once

#include <cstddef>

namespace osmlash::limits {

// A partitions.conf with more lines, commas and semicolons than this, taken together, is refused.
inline constexpr std::size_t max_partitions_entries = 1'000'000;
// Findings of one kind that are listed for a partitions.conf; the rest are counted and repaired.
inline constexpr std::size_t max_partitions_findings = 100;

}  // namespace osmlash::limits
