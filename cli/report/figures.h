// The pictures of the page, as HTML with inline SVG.
#pragma once

#include <string>
#include <string_view>

#include "cli/report/document.h"

namespace osmlash {

// The fabric once for each routing, with links coloured by load on one scale, and with the
// document's marks.
std::string draw_fabrics(const Report& report, const Document& document);

// Link loads, path lengths and lanes.
std::string draw_plots(const Report& report);

// The same for a mark's box in the legend, its lines in the drawing and its buttons in a table.
std::string mark_key(const Report& report, const Mark& mark);

// Safe as the content of an element or of a quoted attribute.
std::string html_text(std::string_view text);

}  // namespace osmlash
