// Reads the flags of a definition or an mgid line. OpenSM takes any beginning of a keyword for the
// keyword, even the empty one, and skips what it does not know.
#pragma once

#include <string_view>

#include "qos/partitions/definition.h"
#include "qos/partitions/findings.h"

namespace osmlash::qos {

// `list` starts after a comma.
void read_partition_flags(std::string_view list, Definition& definition, Findings& findings);
void read_group_flags(std::string_view list, GroupFlags& flags, Findings& findings);

// Whether text that was never meant as flags would set one.
bool holds_group_flags(std::string_view text);
// Reads those flags, and keeps quiet about the other words.
void read_comment_as_flags(std::string_view comment, GroupFlags& flags, Findings& findings);

// The membership after the '=' of `entry`, or `otherwise` with a warning.
Membership read_membership(const Entry& entry, Membership otherwise, Findings& findings);

std::string_view name_of(Membership membership);

}  // namespace osmlash::qos
