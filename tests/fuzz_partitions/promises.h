// What must hold for any bytes at all. The fuzzer and the unit tests share it.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "qos/partitions/review.h"

namespace osmlash::qos {

inline bool same_meaning(const Review& a, const Review& b) {
  return a.groups == b.groups &&
         std::equal(a.partitions.begin(), a.partitions.end(), b.partitions.begin(),
                    b.partitions.end(), [](const auto& one, const auto& other) {
                      return one.first == other.first && one.second.members == other.second.members;
                    });
}

// Returns the promise that the bytes break, or "".
inline std::string_view broken_promise(std::string_view bytes) {
  Subnet subnet;
  subnet.ports = {{Guid{1}, NodeKind::Ca, "fast", 16, 5},
                  {Guid{2}, NodeKind::Router, "slow", 2, 3}};
  const Review original = review(bytes, subnet);
  const Review copy = review(original.for_opensm, subnet);
  if (copy.verdict != Verdict::Usable) return "OpenSM's copy parses";
  if (copy.edited != original.for_opensm) return "OpenSM's copy needs no correction";
  if (!same_meaning(original, copy)) return "OpenSM's copy means the same";

  const Review fixed = review(corrected(bytes, subnet), subnet);
  if (original.verdict == Verdict::Rejected) {
    return fixed.verdict == Verdict::Rejected ? "" : "--fix does not guess";
  }
  if (fixed.verdict == Verdict::Rejected) return "--fix breaks nothing";
  if (!same_meaning(original, fixed)) return "--fix means the same";
  const bool repaired = std::all_of(fixed.findings.begin(), fixed.findings.end(),
                                    [](const Finding& left) { return left.repair.empty(); });
  return repaired ? "" : "--fix leaves legal codes";
}

}  // namespace osmlash::qos
