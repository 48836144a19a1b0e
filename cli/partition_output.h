// What `check-partitions` and `rates` print.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "qos/partitions/review.h"

namespace osmlash {

// Each finding as a compiler would show it, and a line that sums them up.
std::string review_as_text(std::string_view file, const qos::Review& review);
std::string review_as_json(std::string_view file, const qos::Review& review,
                           const std::optional<std::string>& fixed);

std::string codes_as_text();
std::string codes_as_json();

}  // namespace osmlash
