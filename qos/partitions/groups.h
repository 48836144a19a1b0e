// The multicast groups that OpenSM creates from the definitions.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "qos/partitions/definition.h"
#include "qos/partitions/findings.h"

namespace osmlash::qos {

struct Group {
  PKey pkey{};
  unsigned rate = 0;
  unsigned mtu = 0;
  std::uint8_t sl = 0;  // without -Q, OpenSM takes a definition's own sl as 0
  std::uint8_t tclass = 0;
  std::uint32_t qkey = 0;
  std::uint32_t flow_label = 0;

  bool operator==(const Group&) const = default;
};

using Groups = std::map<Mgid, Group>;

// The definitions have been through assign_pkeys and check_codes.
Groups make_groups(const std::vector<Definition>& definitions, Findings& findings);

}  // namespace osmlash::qos
