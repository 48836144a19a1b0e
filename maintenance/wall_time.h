#pragma once

#include <chrono>

namespace osmlash {

// For times that must outlast the process.
using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

}  // namespace osmlash
