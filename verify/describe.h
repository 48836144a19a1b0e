#pragma once

#include <string>

#include "verify/drops.h"

namespace osmlash::verify {

// One printable line.
std::string describe_drop(const Lanes& lanes, PortRef port, const Drop& drop);

}  // namespace osmlash::verify
