#pragma once

#include <nlohmann/json.hpp>

#include "operations/inspection.h"

namespace osmlash {

using OrderedJson = nlohmann::ordered_json;

// The fields of osmlash-status.json on switches and cables.
OrderedJson condition_as_json(const RoutingStatus& status);
OrderedJson inspection_as_json(const Inspection& inspection);

OrderedJson ends_as_json(const Part& part);
OrderedJson part_as_json(const Part& part, const OrderedJson& more = OrderedJson::object());

// Bytes that are not UTF-8, as in some node's name, become U+FFFD.
std::string text_of(const OrderedJson& json);

}  // namespace osmlash
