// What --json prints. docs/command.md lists the fields; a field keeps its name and meaning.
#pragma once

#include <string>

#include "cli/report/report.h"

namespace osmlash {

std::string as_json(const Report& report);
std::string as_json(const Fabric& fabric);
std::string limits_as_json();

// For the page's script: each switch in the graph's order, with its cables. It holds no "<".
std::string cabling_as_json(const Assessment& routing);

// With U+FFFD for bytes that are not UTF-8, as in JSON.
std::string valid_utf8(const std::string& text);

}  // namespace osmlash
