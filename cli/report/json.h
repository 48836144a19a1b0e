// What --json prints. docs/command.md lists the fields; a field keeps its name and meaning.
#pragma once

#include <string>

#include "cli/report/report.h"

namespace osmlash {

std::string as_json(const Report& report);
std::string as_json(const Fabric& fabric);
std::string limits_as_json();

}  // namespace osmlash
