#pragma once

#include <string>
#include <vector>

#include "qos/partitions/definition.h"

namespace osmlash::qos {

// The definitions in a form that OpenSM cannot misread: short lines, no comments, and none of the
// layouts that line_buffer.h describes. With no definitions, it is a file that grants nothing.
std::string write_for_opensm(const std::vector<Definition>& definitions);

}  // namespace osmlash::qos
