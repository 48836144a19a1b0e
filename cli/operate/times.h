#pragma once

#include <ctime>
#include <string>

namespace osmlash::operate {

// Seconds since 1970, from "2026-12-31", with " 14:05" or " 14:05:09" in local time; from "14:05"
// today; or from "90s", "30m", "2h" or "7d" ago. With `is_end`, the end of the day, minute or
// second that is named. Throws std::runtime_error.
double parse_time(const std::string& text, std::time_t now, bool is_end);

// As "2026-12-31 14:05:09", in local time.
std::string format_time(double seconds);

}  // namespace osmlash::operate
