// The files of GUIDs that OpenSM's options name, such as root_guid_file.
#pragma once

#include <string_view>
#include <vector>

#include "fabric/ids.h"

namespace osmlash {

// One GUID at the start of each line, in hexadecimal; blank lines and those that start with # are
// skipped. Throws std::runtime_error, starting "FILE:LINE: ".
std::vector<Guid> parse_guid_list(std::string_view text, std::string_view file_name);

}  // namespace osmlash
