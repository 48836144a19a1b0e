// A fabric inside a stored baseline.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "fabric/fabric.h"

namespace osmlash {

nlohmann::json encode_fabric(const Fabric& fabric);
// Throws if it is not whole.
Fabric decode_fabric(const nlohmann::json& nodes);

}  // namespace osmlash
