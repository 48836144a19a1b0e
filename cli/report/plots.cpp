// Bar charts, with one series of bars for each routing.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>

#include "cli/report/document.h"
#include "cli/report/figures.h"
#include "cli/report/load_scale.h"

namespace osmlash {
namespace {

using Counts = std::vector<std::uint64_t>;

constexpr double left = 44;
constexpr double top = 20;
constexpr double plot_width = 300;
constexpr double plot_height = 150;

struct Plot {
  std::string_view title;
  std::string_view axis;
  std::uint64_t bin_width = 1;
  std::function<Counts(const Metrics&)> count;
  std::uint64_t start = 0;  // of the first bin
  std::optional<double> even_load = {};
};

// 1, 2 or 5 times a power of ten, so that `steps` of them reach past `highest`.
std::uint64_t round_step(std::uint64_t highest, std::uint64_t steps) {
  for (std::uint64_t power = 1;; power *= 10) {
    for (const std::uint64_t step : {power, 2 * power, 5 * power}) {
      if (step * steps > highest) return step;
    }
  }
}

std::vector<double> percentages(Counts counts) {
  while (!counts.empty() && counts.back() == 0) counts.pop_back();
  const auto total = static_cast<double>(std::reduce(counts.begin(), counts.end()));
  std::vector<double> shares;
  for (const std::uint64_t count : counts)
    shares.push_back(100 * static_cast<double>(count) / total);
  return shares;
}

std::string draw_axes(const Plot& plot, std::size_t bins, std::uint64_t y_step, double y_top) {
  std::string out;
  for (std::uint64_t percent = 0; static_cast<double>(percent) <= y_top; percent += y_step) {
    const double y = top + plot_height * (1 - static_cast<double>(percent) / y_top);
    out += fmt::format(R"(<path class="grid" d="M{} {:.1f}h{}"/>)"
                       R"(<text class="y" x="{}" y="{:.1f}">{}%</text>)",
                       left, y, plot_width, left - 5, y + 4, percent);
  }
  // A label stands under its bar, or at the start of its bar's range.
  const double offset = plot.bin_width == 1 ? 0.5 : 0;
  const std::size_t room = plot.start + bins * plot.bin_width < 100 ? 12 : 5;
  for (std::size_t bin = 0; bin < bins; bin += round_step(bins, room)) {
    const double x = (static_cast<double>(bin) + offset) / static_cast<double>(bins);
    out += fmt::format(R"(<text x="{:.1f}" y="{}">{}</text>)", left + plot_width * x,
                       top + plot_height + 15, grouped(plot.start + bin * plot.bin_width));
  }
  return out + fmt::format(R"(<text x="{}" y="{}">{}</text>)", left + plot_width / 2,
                           top + plot_height + 33, plot.axis);
}

std::string draw_plot(const Plot& plot, const std::vector<Side>& sides) {
  std::vector<std::vector<double>> series;
  const double even_offset = plot.even_load.value_or(0) + 0.5 - static_cast<double>(plot.start);
  std::size_t bins =
      std::max<std::size_t>(4, static_cast<std::size_t>(even_offset) / plot.bin_width + 1);
  double highest = 1;
  for (const Side& side : sides) {
    series.push_back(percentages(plot.count(side.routing->metrics)));
    bins = std::max(bins, series.back().size());
    for (const double share : series.back()) highest = std::max(highest, share);
  }
  const std::uint64_t y_step = round_step(static_cast<std::uint64_t>(highest), 6);
  const double y_top =
      std::ceil(highest / static_cast<double>(y_step)) * static_cast<double>(y_step);
  const double slot = plot_width / static_cast<double>(bins);
  const double bar = 0.8 * slot / static_cast<double>(series.size());

  std::string out = draw_axes(plot, bins, y_step, y_top);
  for (std::size_t i = 0; i < series.size(); ++i) {
    for (std::size_t bin = 0; bin < series[i].size(); ++bin) {
      if (series[i][bin] == 0) continue;
      const double height = std::max(1.5, plot_height * series[i][bin] / y_top);
      const double x =
          left + slot * (static_cast<double>(bin) + 0.1) + bar * static_cast<double>(i);
      out += fmt::format(R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}">)"
                         "<title>{:.3g}%</title></rect>",
                         i + 1 < series.size() ? "old" : "new", x, top + plot_height - height, bar,
                         height, series[i][bin]);
    }
  }
  if (plot.even_load) {
    const double bin = even_offset / static_cast<double>(plot.bin_width);
    out += fmt::format(
        R"(<path class="even" d="M{0:.1f} {1}v{2}"/><text x="{0:.1f}" y="{3}">even</text>)",
        left + slot * bin, top - 4, plot_height + 4, top - 8);
  }
  return fmt::format(
      R"(<figure><figcaption>{0}</figcaption><svg class="plot" viewBox="0 0 366 210" )"
      R"(role="img" aria-label="{0}">{1}</svg></figure>)",
      plot.title, out);
}

}  // namespace

std::string draw_plots(const Report& report) {
  const std::vector<Side> sides = report.sides();
  const LoadScale loads(report);
  const std::uint64_t load_step = round_step(loads.highest - loads.lowest, 30);
  const std::uint64_t least_load = loads.lowest - loads.lowest % load_step;
  const auto links_by_load = [&](const Metrics& metrics) {
    Counts links((loads.highest - least_load) / load_step + 1);
    for (const std::uint64_t load : metrics.load) ++links[(load - least_load) / load_step];
    return links;
  };
  const auto hops_by_vl = [](const Metrics& metrics) {
    return Counts(metrics.hops_by_vl.begin(), metrics.hops_by_vl.end());
  };
  std::string out = "<section><h2>Load, path length and lanes</h2>";
  if (sides.size() > 1) {
    out += fmt::format(R"(<p class="legend"><span><i class="old"></i> {}</span>)"
                       R"(<span><i class="new"></i> {}</span></p>)",
                       sides[0].title, sides[1].title);
  }
  out += R"(<div class="beside">)";
  out += draw_plot({"Links, by load", "pairs of hosts on the link", load_step, links_by_load,
                    least_load, loads.even},
                   sides);
  out += draw_plot(
      {"Pairs of hosts, by path length", "hops between switches", 1, &Metrics::pairs_by_hops},
      sides);
  out += draw_plot({"Hops, by lane", "VL", 1, hops_by_vl}, sides);
  return out + "</div></section>\n";
}

}  // namespace osmlash
