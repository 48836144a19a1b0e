#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/report/report.h"

namespace osmlash {

nlohmann::ordered_json schedule_json(const Report& report, const Plan& plan);

}  // namespace osmlash
