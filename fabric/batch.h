// Changes to forwarding tables, in the form in which they are proved and sent.
#pragma once

#include <vector>

#include "fabric/ids.h"

namespace osmlash {

struct EntryWrite {
  SwitchId at{};
  Lid lid{};
  PortNumber port = no_port;
  bool operator==(const EntryWrite&) const = default;
};

// Writes that are in flight together and may land in any order. Sorted by LID, then by switch.
using Batch = std::vector<EntryWrite>;

}  // namespace osmlash
