#pragma once

#include <string>
#include <string_view>

namespace osmlash {

// The text with control characters written as \xNN, so that a node name or a line of a user's file
// cannot forge a log line or drive a terminal.
std::string printable(std::string_view text);

}  // namespace osmlash
