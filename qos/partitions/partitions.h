// Merges definitions into partitions, by P_Key.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "qos/partitions/definition.h"
#include "qos/partitions/findings.h"

namespace osmlash::qos {

// OpenSM keeps this much of a name.
inline constexpr std::size_t opensm_name_bytes = 31;

struct Partition {
  std::string name;
  std::vector<Member> members;  // a later one overrides an earlier
};

using Partitions = std::map<PKey, Partition>;

// Gives each definition the P_Key that OpenSM will, and removes those that cannot safely have one.
void assign_pkeys(std::vector<Definition>& definitions, const Subnet& subnet, Findings& findings);

// The default partition is always among them.
Partitions merge_partitions(const std::vector<Definition>& definitions);

}  // namespace osmlash::qos
