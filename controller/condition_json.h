#pragma once

#include <nlohmann/json.hpp>

#include "controller/controller.h"

namespace osmlash {

using OrderedJson = nlohmann::ordered_json;

// The fields of osmlash-status.json on switches and cables.
OrderedJson condition_as_json(const RoutingStatus& status);

// Bytes that are not UTF-8, as in some node's name, become U+FFFD.
std::string text_of(const OrderedJson& json);

}  // namespace osmlash
