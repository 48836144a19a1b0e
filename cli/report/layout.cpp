#include "cli/report/layout.h"

#include <graphviz/gvc.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <utility>

namespace osmlash {
namespace {

using Rows = std::vector<std::vector<SwitchId>>;
using Points = IdVector<SwitchId, Point>;

// Row 0 has the leaves, and each further row the switches one hop above. There are no rows if the
// fabric is no tree, which shows in many links within a row.
Rows find_rows(const SwitchGraph& graph) {
  // A spine may carry an aggregation node or a management host.
  const std::uint32_t most = std::ranges::max(graph.switches, {}, &Switch::host_count).host_count;
  const std::uint32_t fewest = std::ranges::min(graph.switches, {}, &Switch::host_count).host_count;
  const std::uint32_t spine_hosts = std::max(fewest, most > 2 ? 1U : 0U);
  IdVector<SwitchId, int> row_of(graph.switches.size(), -1);
  Rows rows;
  std::vector<SwitchId> row;
  for (const SwitchId sw : graph.switches.ids()) {
    if (graph.switches[sw].host_count <= spine_hosts) continue;
    row_of[sw] = 0;
    row.push_back(sw);
  }
  while (!row.empty()) {
    rows.push_back(std::exchange(row, {}));
    for (const SwitchId sw : rows.back()) {
      for (const LinkId link : graph.links_from(sw)) {
        const SwitchId above = graph.links[link].to;
        if (row_of[above] >= 0) continue;
        row_of[above] = static_cast<int>(rows.size());
        row.push_back(above);
      }
    }
  }
  const auto level = static_cast<std::size_t>(std::ranges::count_if(
      graph.links, [&](const Link& link) { return row_of[link.from] == row_of[link.to]; }));
  if (rows.size() < 2 || 10 * level > graph.links.size()) return {};
  for (const SwitchId sw : graph.switches.ids()) {
    if (row_of[sw] < 0) rows.back().push_back(sw);
  }
  return rows;
}

void spread(const std::vector<SwitchId>& row, Points& at) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    at[row[i]].x = (static_cast<double>(i) + 0.5) / static_cast<double>(row.size());
  }
}

// Sorts a row by the mean position of each switch's neighbours in another row.
void align(const SwitchGraph& graph, std::vector<SwitchId>& row, double other_y, Points& at) {
  for (const SwitchId sw : row) {
    double sum = 0;
    double count = 0;
    for (const LinkId link : graph.links_from(sw)) {
      const Point& neighbour = at[graph.links[link].to];
      if (neighbour.y != other_y) continue;
      sum += neighbour.x;
      ++count;
    }
    if (count > 0) at[sw].x = sum / count;
  }
  std::ranges::stable_sort(row, {}, [&](SwitchId sw) { return at[sw].x; });
  spread(row, at);
}

Layout in_rows(const SwitchGraph& graph, Rows rows) {
  Layout layout{Points(graph.switches.size()), rows.size()};
  // A row of a few stragglers gets little room.
  std::vector<double> heights{0};
  for (std::size_t i = 1; i < rows.size(); ++i) {
    heights.push_back(heights.back() + std::log(1.5 + static_cast<double>(rows[i].size())));
  }
  const auto y_of = [&](std::size_t row) { return 1 - heights[row] / heights.back(); };
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const SwitchId sw : rows[i]) layout.at[sw].y = y_of(i);
    spread(rows[i], layout.at);
    layout.widest_row = std::max(layout.widest_row, rows[i].size());
  }
  for (int sweep = 0; sweep < 12; ++sweep) {
    align(graph, rows[1], y_of(0), layout.at);
    align(graph, rows[0], y_of(1), layout.at);
  }
  for (std::size_t i = 1; i < rows.size(); ++i) align(graph, rows[i], y_of(i - 1), layout.at);
  return layout;
}

void fit_to_unit_square(Points& at) {
  for (double Point::*axis : {&Point::x, &Point::y}) {
    const auto [low, high] = std::ranges::minmax(at, {}, axis);
    const double extent = high.*axis - low.*axis;
    for (Point& point : at) point.*axis = extent > 0 ? (point.*axis - low.*axis) / extent : 0.5;
  }
}

// neato draws regular shapes best, but its time grows with the square of the switches.
Layout by_graphviz(const SwitchGraph& graph) {
  constexpr std::size_t most_for_neato = 600;
  const std::unique_ptr<GVC_t, int (*)(GVC_t*)> context(gvContext(), gvFreeContext);
  const std::unique_ptr<Agraph_t, int (*)(Agraph_t*)> picture(
      agmemread("strict graph { splines=none; overlap=true; pack=true; node [shape=point] }"),
      agclose);
  IdVector<SwitchId, Agnode_t*> nodes(graph.switches.size());
  for (Agnode_t*& node : nodes) node = agnode(picture.get(), nullptr, 1);
  for (const Link& link : graph.links) {
    if (link.from < link.to) agedge(picture.get(), nodes[link.from], nodes[link.to], nullptr, 1);
  }
  if (gvLayout(context.get(), picture.get(), nodes.size() > most_for_neato ? "sfdp" : "neato") !=
      0) {
    throw std::runtime_error("Graphviz cannot lay out the fabric");
  }
  Layout layout;
  for (Agnode_t* node : nodes) layout.at.push_back({ND_coord(node).x, ND_coord(node).y});
  gvFreeLayout(context.get(), picture.get());
  fit_to_unit_square(layout.at);
  return layout;
}

}  // namespace

Layout lay_out(const SwitchGraph& graph) {
  if (graph.switches.empty()) return {};
  Rows rows = find_rows(graph);
  return rows.empty() ? by_graphviz(graph) : in_rows(graph, std::move(rows));
}

}  // namespace osmlash
