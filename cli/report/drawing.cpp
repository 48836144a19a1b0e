// The fabric as a picture: switches as dots, and all the cables between two of them as one line.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/limits.h"
#include "cli/report/document.h"
#include "cli/report/figures.h"
#include "cli/report/layout.h"

namespace osmlash {
namespace {

constexpr std::uint64_t load_colours = 8;  // the classes load0 to load7 of page.css
constexpr double margin = 36;
constexpr std::size_t most_named_switches = 40;
constexpr std::size_t most_named_in_loop = 12;
constexpr std::size_t most_hot_links = 30;

struct Bundle {
  SwitchId a{};
  SwitchId b{};
  std::uint64_t load = 0;  // of its busiest link
};

std::vector<Bundle> bundles_by_load(const Assessment& routing) {
  std::map<std::pair<SwitchId, SwitchId>, std::uint64_t> loads;
  for (const LinkId id : routing.graph.links.ids()) {
    const Link& link = routing.graph.links[id];
    std::uint64_t& load = loads[std::minmax(link.from, link.to)];
    load = std::max(load, routing.metrics.load[id]);
  }
  std::vector<Bundle> bundles;
  bundles.reserve(loads.size());
  for (const auto& [ends, load] : loads) bundles.push_back({ends.first, ends.second, load});
  std::ranges::stable_sort(bundles, {}, &Bundle::load);
  return bundles;
}

// All drawings of a report place a switch where the first routing's fabric has it.
class Drawing {
 public:
  Drawing(const Assessment& routing, const SwitchGraph& laid_out, const Layout& layout,
          double width)
      : routing_(routing), width_(width), in_rows_(layout.rows > 0) {
    const auto count = static_cast<double>(laid_out.switches.size());
    const double square = std::clamp(90 * std::sqrt(count), 260.0, std::min(width, 820.0));
    height_ = in_rows_ ? std::min(160.0 * static_cast<double>(layout.rows), 640.0) : square;
    const double span = in_rows_ ? width : std::min(width, 1.3 * square);
    const double room =
        in_rows_ ? width / static_cast<double>(layout.widest_row) : square / std::sqrt(count) / 5;
    radius_ = std::clamp(0.4 * room, 1.2, 7.0);
    all_named_ = laid_out.switches.size() <= most_named_switches && (!in_rows_ || room > 56);
    for (const Switch& sw : routing.graph.switches) {
      const auto same = std::ranges::lower_bound(laid_out.switches, sw.guid, {}, &Switch::guid);
      const Point unit = layout.at[laid_out.switch_of[same->node]];
      at_.push_back({width / 2 + (unit.x - 0.5) * (span - 2 * margin),
                     margin + unit.y * (height_ - 2 * margin)});
    }
  }

  std::string draw(std::uint64_t full_load) && {
    const TrafficCheck* looping = routing_.first_with_loop();
    const std::vector<LoopStep> loop =
        looping != nullptr && looping->verdict ? looping->verdict->loop : std::vector<LoopStep>{};
    out_ = fmt::format(R"(<svg class="fabric" viewBox="0 0 {:.0f} {:.0f}" role="img" )"
                       R"(aria-label="Switches, and links coloured by load">)",
                       width_, height_);
    draw_links(full_load);
    out_ += R"(<g class="picked"></g>)";
    for (const LoopStep& step : loop) draw_loop_step(routing_.graph.links[step.link]);
    draw_switches();
    draw_names(loop);
    return std::move(out_) + "</svg>";
  }

 private:
  // A link within a row is bent, so that it does not hide among the row's switches.
  Point bend_of(SwitchId a, SwitchId b) const {
    const bool level = in_rows_ && at_[a].y == at_[b].y;
    return {(at_[a].x + at_[b].x) / 2, (at_[a].y + at_[b].y) / 2 + (level ? margin : 0)};
  }
  std::string path_of(SwitchId a, SwitchId b) const {
    const Point bend = bend_of(a, b);
    const bool level = in_rows_ && at_[a].y == at_[b].y;
    return fmt::format("M{:.1f} {:.1f}{}{:.1f} {:.1f}", at_[a].x, at_[a].y,
                       level ? fmt::format("Q{:.1f} {:.1f} ", bend.x, bend.y) : "L", at_[b].x,
                       at_[b].y);
  }

  // The busiest are drawn last, on top. The more there are, the finer they get, but for the few
  // that stand far above the median.
  void draw_links(std::uint64_t full_load) {
    const std::vector<Bundle> bundles = bundles_by_load(routing_);
    const std::size_t drawn = std::min(bundles.size(), limits::max_drawn_links);
    const double thickness = std::clamp(22 / std::sqrt(static_cast<double>(drawn + 1)), 0.25, 2.5);
    out_ += fmt::format(R"(<g class="links" style="--thickness:{:.2f}px">)", thickness);
    for (std::size_t i = bundles.size() - drawn; i < bundles.size(); ++i) {
      const Bundle& bundle = bundles[i];
      const bool hot = i + most_hot_links >= bundles.size() &&
                       2 * bundle.load > 3 * bundles[bundles.size() / 2].load;
      out_ += fmt::format(R"(<path class="load{}{}" data-ends="{} {}" data-load="{}" d="{}"/>)",
                          std::min(load_colours - 1, bundle.load * load_colours / full_load),
                          hot ? " hot" : "", raw(bundle.a), raw(bundle.b), bundle.load,
                          path_of(bundle.a, bundle.b));
    }
    out_ += "</g>";
    if (drawn == bundles.size()) return;
    out_ += fmt::format(R"(<text x="8" y="14">The busiest {} of {} lines</text>)", grouped(drawn),
                        grouped(bundles.size()));
  }

  void draw_loop_step(const Link& link) {
    const Point from = at_[link.from];
    const Point to = at_[link.to];
    const Point bend = bend_of(link.from, link.to);
    const double degrees = std::atan2(to.y - from.y, to.x - from.x) * 180 / M_PI;
    out_ +=
        fmt::format(R"svg(<g class="loop"><path class="halo" d="{0}"/><path d="{0}"/>)svg"
                    R"svg(<g transform="translate({1:.1f} {2:.1f}) rotate({3:.0f})">)svg"
                    R"(<polygon points="-6,-6 8,0 -6,6"/></g></g>)",
                    path_of(link.from, link.to), bend.x, (from.y + to.y) / 4 + bend.y / 2, degrees);
  }

  void draw_switches() {
    for (const SwitchId id : routing_.graph.switches.ids()) {
      const Switch& sw = routing_.graph.switches[id];
      out_ += fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="{:.1f}" data-guid="{}">)"
                          "<title>{}, {}</title></circle>",
                          sw.host_count > 0 ? "leaf" : "spine", at_[id].x, at_[id].y, radius_,
                          hex_of(sw.guid), html_text(routing_.labels.of(sw.node)),
                          counted(sw.host_count, "host", "hosts"));
    }
  }

  // A name that would cover an earlier one moves away from the middle of the picture.
  void draw_names(const std::vector<LoopStep>& loop) {
    std::vector<SwitchId> named;
    if (all_named_) {
      for (const SwitchId id : routing_.graph.switches.ids()) named.push_back(id);
    } else if (loop.size() <= most_named_in_loop) {
      for (const LoopStep& step : loop) named.push_back(routing_.graph.links[step.link].from);
    }
    std::vector<std::pair<Point, double>> taken;  // the middle of a name, and half its width
    for (const SwitchId id : named) {
      const std::string& name = routing_.fabric.nodes[routing_.graph.switches[id].node].name;
      const double half = std::min(3.2 * static_cast<double>(name.size()), width_ / 2);
      const double outward = at_[id].y > height_ / 2 ? 1 : -1;
      Point place{std::clamp(at_[id].x, half, width_ - half), at_[id].y + outward * (radius_ + 9)};
      const auto covers = [&](const std::pair<Point, double>& other) {
        return std::abs(other.first.x - place.x) < half + other.second &&
               std::abs(other.first.y - place.y) < 11;
      };
      if (std::ranges::any_of(taken, covers)) place.y += outward * 12;
      if (std::ranges::any_of(taken, covers)) continue;
      taken.emplace_back(place, half);
      out_ += fmt::format(R"(<text class="name" x="{:.1f}" y="{:.1f}">{}</text>)", place.x, place.y,
                          html_text(name));
    }
  }

  const Assessment& routing_;
  double width_;
  double height_ = 0;
  double radius_ = 0;
  bool in_rows_;
  bool all_named_ = false;
  IdVector<SwitchId, Point> at_;
  std::string out_;
};

std::string legend_of(const Report& report) {
  std::string out = R"(<p class="legend"><span>Pairs of hosts on a link: 0 )";
  for (std::uint64_t colour = 0; colour < load_colours; ++colour) {
    out += fmt::format(R"(<i class="load{}"></i>)", colour);
  }
  out += fmt::format(" {}</span>", grouped(highest_load(report)));
  for (const Side& side : report.sides()) {
    if (const TrafficCheck* looping = side.routing->first_with_loop()) {
      return out +
             fmt::format(R"(<span><i class="loop"></i> Credit loop: {}</span>)", looping->risk);
    }
  }
  return out;
}

}  // namespace

std::string draw_fabrics(const Report& report) {
  constexpr double page_width = 1160;
  const std::vector<Side> sides = report.sides();
  const SwitchGraph& graph = sides.front().routing->graph;
  if (graph.switches.empty()) return "";
  const Layout layout = lay_out(graph);
  const bool side_by_side =
      sides.size() > 1 && (layout.rows > 0 ? layout.widest_row <= 9 : graph.switches.size() <= 100);
  std::string out = "<section><h2>Fabric</h2>" + legend_of(report) +
                    R"(<span>&#9679; with hosts &#9675; without</span>)"
                    R"(<input id="find" type="search" placeholder="Find a switch" hidden></p>)";
  out += side_by_side ? R"(<div class="beside">)" : "<div>";
  for (const Side& side : sides) {
    Drawing drawing(*side.routing, graph, layout, side_by_side ? page_width / 2 : page_width);
    out += fmt::format(R"(<figure><figcaption>{}</figcaption>{}<p class="note"></p></figure>)",
                       side.title, std::move(drawing).draw(highest_load(report)));
  }
  return out + "</div></section>\n";
}

}  // namespace osmlash
