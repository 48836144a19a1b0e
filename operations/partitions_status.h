#pragma once

#include <string>
#include <vector>

namespace osmlash {

// What the partitions guard found at the last heavy sweep.
struct PartitionsStatus {
  std::vector<std::string> errors;
  std::vector<std::string> warnings;
  bool fell_back = false;  // the operator's file is not what is in force
};

}  // namespace osmlash
