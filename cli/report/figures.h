// The pictures of the page, as HTML with inline SVG.
#pragma once

#include <string>
#include <string_view>

#include "cli/report/report.h"

namespace osmlash {

// The fabric once for each routing, with links coloured by load on one scale.
std::string draw_fabrics(const Report& report);

// Link loads, path lengths and lanes.
std::string draw_plots(const Report& report);

// Safe as the content of an element or of a quoted attribute.
std::string html_text(std::string_view text);

// The highest load on a link in any of the report's routings, and at least 1.
std::uint64_t highest_load(const Report& report);

}  // namespace osmlash
