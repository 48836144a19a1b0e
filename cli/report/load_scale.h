// Sorts the loads of links into the colours of the page, on one scale for all routings of a report.
#pragma once

#include <cstdint>
#include <string>

#include "cli/report/report.h"

namespace osmlash {

// It spans only the loads that occur, and is finest around the even load, where most of them lie.
struct LoadScale {
  explicit LoadScale(const Report& report);

  // The number in the classes load0 to load8 of page/style.css. The even load has the middle one.
  unsigned colour_of(std::uint64_t load) const;

  double even = 0;
  std::uint64_t lowest = 0;   // at most the even load
  std::uint64_t highest = 0;  // at least the even load
};

// The colours that occur, each with its loads, as HTML.
std::string draw_load_legend(const Report& report, const LoadScale& scale);

}  // namespace osmlash
