// Reads the grammar of partitions.conf:
//
//   [NAME][=PKEY][,FLAG]... : [MEMBER[=MEMBERSHIP] | mgid=GID[,FLAG]...]... ;
//
// All before the ':' stands on one line. Commas or line ends part the members, and an mgid takes
// the rest of its line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "qos/partitions/definition.h"
#include "qos/partitions/findings.h"

namespace osmlash::qos {

struct Definitions {
  std::vector<Definition> sound;  // a definition with a syntax error is left out whole
  bool unfinished = false;        // the last one has no ';'
};

Definitions read_definitions(std::string_view text, Findings& findings);

// "ALL", "SELF" or the GUID, as the file would have it.
std::string ports_of(const Member& member);

}  // namespace osmlash::qos
