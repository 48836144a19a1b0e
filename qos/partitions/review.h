// Reads, checks and repairs a partitions.conf. This is the library's front door.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "qos/partitions/findings.h"
#include "qos/partitions/groups.h"
#include "qos/partitions/partitions.h"

namespace osmlash::qos {

enum class Verdict : std::uint8_t {
  Usable,      // as it stands, or once repaired
  Unfinished,  // usable, but the last definition has no ';'
  Empty,
  Rejected,  // some definition cannot be understood
};

struct Review {
  Verdict verdict = Verdict::Usable;
  std::vector<Finding> findings;
  std::size_t errors = 0;  // these count the findings that are not listed too
  std::size_t warnings = 0;

  // The sound definitions, repaired: what they mean, and a file that says so to OpenSM.
  Partitions partitions;
  Groups groups;
  std::string for_opensm;

  std::string edited;  // the operator's text after one round of corrections
};

Review review(std::string_view bytes, const Subnet& subnet);

// The operator's text with all that has a sure cure corrected, and everything else kept.
std::string corrected(std::string_view bytes, const Subnet& subnet);

}  // namespace osmlash::qos
