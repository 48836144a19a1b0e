#include "cli/report/layout.h"

#include <algorithm>
#include <cmath>

#include <utility>

#include "fabric/dice.h"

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

struct Spring {
  SwitchId a;
  SwitchId b;
  double length;
};

// One for each link, and one from each switch to as many others as there is time for.
std::vector<Spring> make_springs(const SwitchGraph& graph) {
  constexpr std::size_t most_springs = 400'000;
  const std::size_t count = graph.switches.size();
  const double island_gap = std::sqrt(static_cast<double>(count));
  std::vector<Spring> springs;
  for (const Link& link : graph.links) springs.push_back({link.from, link.to, 1});
  for (const SwitchId a : IdRange<SwitchId>(0, std::min(count, most_springs / count))) {
    const auto distance = distances_from(graph, a);
    for (const SwitchId b : IdRange<SwitchId>(raw(a) + 1, count)) {
      springs.push_back({a, b, distance[b] == unreachable ? island_gap : distance[b]});
    }
  }
  return springs;
}

void fit_to_unit_square(Points& at) {
  for (double Point::*axis : {&Point::x, &Point::y}) {
    const auto [low, high] = std::ranges::minmax(at, {}, axis);
    const double extent = high.*axis - low.*axis;
    for (Point& point : at) point.*axis = extent > 0 ? (point.*axis - low.*axis) / extent : 0.5;
  }
}

// Minimises stress by stochastic gradient descent: each spring in turn pulls its ends toward its
// length, by a share that shrinks from round to round.
Layout by_springs(const SwitchGraph& graph) {
  constexpr int rounds = 30;
  Dice dice(1);
  Layout layout{Points(graph.switches.size())};
  const auto anywhere = [&] { return static_cast<double>(dice.below(1U << 20)) / (1U << 20); };
  for (Point& point : layout.at) point = {anywhere(), anywhere()};
  std::vector<Spring> springs = make_springs(graph);
  double longest = 1;
  for (const Spring& spring : springs) longest = std::max(longest, spring.length);
  double step = longest * longest;
  const double cooling = std::pow(0.02 / step, 1.0 / rounds);
  for (int round = 0; round < rounds; ++round, step *= cooling) {
    dice.shuffle(springs);
    for (const Spring& spring : springs) {
      Point& a = layout.at[spring.a];
      Point& b = layout.at[spring.b];
      const Point gap{a.x - b.x, a.y - b.y};
      const double distance = std::sqrt(gap.x * gap.x + gap.y * gap.y) + 1e-9;
      const double share = std::min(1.0, step / (spring.length * spring.length));
      const double pull = share * (distance - spring.length) / distance / 2;
      a = {a.x - pull * gap.x, a.y - pull * gap.y};
      b = {b.x + pull * gap.x, b.y + pull * gap.y};
    }
  }
  fit_to_unit_square(layout.at);
  return layout;
}

}  // namespace

Layout lay_out(const SwitchGraph& graph) {
  if (graph.switches.empty()) return {};
  Rows rows = find_rows(graph);
  return rows.empty() ? by_springs(graph) : in_rows(graph, std::move(rows));
}

}  // namespace osmlash
