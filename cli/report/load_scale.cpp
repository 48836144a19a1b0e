#include "cli/report/load_scale.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cli/report/document.h"

namespace osmlash {
namespace {

constexpr unsigned even_colour = 4;  // and that many on each side of it

}  // namespace

LoadScale::LoadScale(const Report& report)
    : even(report.routing.metrics.even_load),
      lowest(static_cast<std::uint64_t>(even)),
      highest(static_cast<std::uint64_t>(std::ceil(even))) {
  for (const Side& side : report.sides()) {
    for (const std::uint64_t load : side.routing->metrics.load) {
      lowest = std::min(lowest, load);
      highest = std::max(highest, load);
    }
  }
}

unsigned LoadScale::colour_of(std::uint64_t load) const {
  const double excess = static_cast<double>(load) - even;
  if (std::abs(excess) < 1) return even_colour;  // as even as whole pairs allow
  const double furthest = static_cast<double>(excess < 0 ? lowest : highest) - even;
  const auto steps = static_cast<unsigned>(std::lround(even_colour * std::sqrt(excess / furthest)));
  return excess < 0 ? even_colour - steps : even_colour + steps;
}

std::string draw_load_legend(const Report& report, const LoadScale& scale) {
  const auto even = static_cast<std::uint64_t>(std::llround(scale.even));
  std::map<unsigned, std::pair<std::uint64_t, std::uint64_t>> ranges{{even_colour, {even, even}}};
  for (const Side& side : report.sides()) {
    for (const std::uint64_t load : side.routing->metrics.load) {
      auto& range = ranges.try_emplace(scale.colour_of(load), load, load).first->second;
      range = {std::min(range.first, load), std::max(range.second, load)};
    }
  }
  const char* even_note =
      report.before != nullptr ? " <b>(even load, after)</b>" : " <b>(even load)</b>";
  std::string out = R"(<p class="legend"><span>Pairs of hosts on a link:</span>)";
  for (const auto& [colour, range] : ranges) {
    const auto [low, high] = range;
    out += fmt::format(R"(<span><i class="load{}"></i> {}{}{}</span>)", colour, grouped(low),
                       high > low ? "&ndash;" + grouped(high) : "",
                       colour == even_colour ? even_note : "");
  }
  return out + "</p>";
}

}  // namespace osmlash
