// The baseline as a file, from which a restarted subnet manager makes the same tables as before.
// docs/stored-files.md has the format.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "engine/baseline.h"

namespace osmlash {

inline constexpr std::size_t max_stored_header_bytes = 64;

// Throws unless a file that starts so and has this size can be a stored baseline.
void require_stored_size(std::string_view start, std::uintmax_t size);

// `subnet` is the caller's part of the file. Versions 1 and 2 have none, and give null.
std::string encode_baseline(const Baseline& baseline, nlohmann::json subnet);
// Throws if the bytes are damaged or of an unknown version. Version 1 kept no routes for a single
// layer, and the result then has none.
Baseline decode_baseline(std::string_view bytes, nlohmann::json& subnet);

inline bool has_routes(const Baseline& stored) { return !stored.routing.order.empty(); }

}  // namespace osmlash
