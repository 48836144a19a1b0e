// The fabric as a picture: switches as dots, and all the cables between two of them as one line.
// page/drawing.js adds the names and all that follows the reader.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "base/limits.h"
#include "cli/report/figures.h"
#include "cli/report/json.h"
#include "cli/report/layout.h"
#include "cli/report/load_scale.h"

namespace osmlash {
namespace {

constexpr double margin = 40;
constexpr double sag = 18;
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

std::string_view class_of(MarkStyle style) {
  constexpr std::array classes{"loop", "weak",  "slow", "absent",   "drained",
                               "busy", "limit", "lost", "miscabled"};
  return classes[static_cast<std::size_t>(style)];
}

struct ListedMark {
  const Mark* mark;
  std::string key;
  bool shown;  // at first
};

// The busiest links stand out by their colour already, and loops would hide each other. Marks that
// most fabrics have would hide the others.
std::vector<ListedMark> list_marks(const Report& report, const Document& document) {
  std::vector<ListedMark> listed;
  bool has_loop = false;
  const auto add = [&](const Mark& mark) {
    if (mark.cables.empty()) return;
    const bool further_loop = mark.style == MarkStyle::Loop && std::exchange(has_loop, true);
    const bool is_common = mark.style == MarkStyle::Busy || mark.style == MarkStyle::Limit ||
                           mark.style == MarkStyle::Miscabled;
    listed.push_back({&mark, mark_key(report, mark), !further_loop && !is_common});
  };
  for (const auto* part : {&document.lead, &document.details}) {
    for (const Section& section : *part) {
      if (section.mark) add(*section.mark);
    }
  }
  std::ranges::for_each(document.marks, add);
  return listed;
}

// It places each switch where the layout has the one of the same GUID.
class Drawing {
 public:
  Drawing(const Assessment& routing, const SwitchGraph& laid_out, const Layout& layout,
          double width)
      : routing_(routing), sag_(layout.rows > 0 ? sag : 0) {
    const bool in_rows = layout.rows > 0;
    const auto count = static_cast<double>(laid_out.switches.size());
    const double square = std::clamp(110 * std::sqrt(count), 260.0, std::min(width, 820.0));
    height_ = in_rows ? std::min(160.0 * static_cast<double>(layout.rows), 640.0) : square;
    width_ = in_rows ? width : std::min(width, 1.3 * square);
    const double room =
        in_rows ? width / static_cast<double>(layout.widest_row) : square / std::sqrt(count) / 5;
    radius_ = std::clamp(0.4 * room, 1.2, 7.0);
    for (const Switch& sw : routing.graph.switches) {
      const auto same = std::ranges::lower_bound(laid_out.switches, sw.guid, {}, &Switch::guid);
      const Point unit = layout.at[laid_out.switch_of[same->node]];
      at_.push_back({unit.x * (width_ - 2 * margin), unit.y * (height_ - 2 * margin)});
    }
  }

  std::string draw(const LoadScale& scale, const std::vector<ListedMark>& marks) && {
    out_ = fmt::format(R"(<svg class="fabric" viewBox="{0} {0} {1:.0f} {2:.0f}" data-sag="{3}" )"
                       R"(style="max-height:{2:.0f}px" role="img" )"
                       R"(aria-label="Switches, and links coloured by load"><g class="cables">)",
                       -margin, width_, height_, sag_);
    const std::string left_out = draw_links(scale);
    for (const ListedMark& listed : marks) {
      if (listed.mark->routing == &routing_) draw_mark(listed);
    }
    out_ +=
        R"(<path class="seats"/><path class="picked"/><path class="pointed"/></g><g class="arrows"></g>)";
    draw_switches();
    return std::move(out_) + R"(<g class="names"></g></svg>)" + left_out;
  }

 private:
  // A link within a row sags, so that it does not hide among the row's switches.
  std::string path_of(SwitchId from, SwitchId to) const {
    const Point a = at_[from];
    const Point b = at_[to];
    const bool sags = sag_ > 0 && a.y == b.y && from != to;
    return fmt::format("M{:.2f} {:.2f}{}{:.2f} {:.2f}", a.x, a.y,
                       sags ? fmt::format("Q{:.2f} {:.2f} ", (a.x + b.x) / 2, a.y + 2 * sag_) : "L",
                       b.x, b.y);
  }

  // The busiest are drawn last, on top. The more there are, the finer they get, but for the few
  // that stand far above the median. Returns a note if there are too many to draw.
  std::string draw_links(const LoadScale& scale) {
    const std::vector<Bundle> bundles = bundles_by_load(routing_);
    const std::size_t drawn = std::min(bundles.size(), limits::max_drawn_links);
    const double thickness = std::clamp(22 / std::sqrt(static_cast<double>(drawn + 1)), 0.25, 2.5);
    out_ += fmt::format(R"(<g class="links" style="--thickness:{:.2f}px">)", thickness);
    for (std::size_t i = bundles.size() - drawn; i < bundles.size(); ++i) {
      const Bundle& bundle = bundles[i];
      const bool hot = i + most_hot_links >= bundles.size() &&
                       2 * bundle.load > 3 * bundles[bundles.size() / 2].load;
      out_ += fmt::format(R"(<path class="load{}{}" data-ends="{} {}" d="{}"/>)",
                          scale.colour_of(bundle.load), hot ? " hot" : "", raw(bundle.a),
                          raw(bundle.b), path_of(bundle.a, bundle.b));
    }
    out_ += "</g>";
    if (drawn == bundles.size()) return "";
    return fmt::format(R"(<p class="hint">The busiest {} of {} lines are drawn.</p>)",
                       grouped(drawn), grouped(bundles.size()));
  }

  // A switch, or the cable of one of its hosts, is a spot under it.
  void draw_mark(const ListedMark& listed) {
    const SwitchGraph& graph = routing_.graph;
    std::string lines;
    std::string spots;
    std::vector<std::string> ends;
    for (const PortRef cable : listed.mark->cables) {
      const SwitchId from = graph.switch_of[cable.node];
      const LinkId link = graph.link_at(from, cable.port);
      const SwitchId to = link == no_link ? from : graph.links[link].to;
      (link == no_link ? spots : lines) += path_of(from, to);
      ends.push_back(fmt::format("{} {}", raw(from), raw(to)));
    }
    out_ += fmt::format(R"(<g class="mark {0}{1}" data-mark="{2}" data-ends="{3}">)"
                        R"(<path class="halo" d="{4}"/><path class="line" d="{4}"/>)"
                        R"(<path class="spot" d="{5}"/></g>)",
                        class_of(listed.mark->style), listed.shown ? " shown" : "", listed.key,
                        fmt::join(ends, ","), lines, spots);
  }

  void draw_switches() {
    for (const SwitchId id : routing_.graph.switches.ids()) {
      out_ += fmt::format(R"(<circle class="{}" cx="{:.2f}" cy="{:.2f}" r="{:.1f}"/>)",
                          routing_.graph.switches[id].host_count > 0 ? "leaf" : "spine", at_[id].x,
                          at_[id].y, radius_);
    }
  }

  const Assessment& routing_;
  double sag_;
  double width_ = 0;
  double height_ = 0;
  double radius_ = 0;
  IdVector<SwitchId, Point> at_;
  std::string out_;
};

bool has_switches_of(const SwitchGraph& whole, const SwitchGraph& part) {
  return std::ranges::includes(whole.switches, part.switches, {}, &Switch::guid, &Switch::guid);
}

std::string legend_of(const Report& report, const std::vector<ListedMark>& marks) {
  std::string out =
      R"(<p class="legend"><span>Switches: &#9679; with hosts, &#9675; without</span>)";
  for (const auto& [mark, key, shown] : marks) {
    const std::size_t side = report.side_of(mark->routing);
    const std::string_view whose = report.sides()[side].title;
    out += fmt::format(R"(<label><input type="checkbox" autocomplete="off" class="control {0}" )"
                       R"(data-mark="{1}"{2}> <i class="{0}"></i> {3}{4}</label>)",
                       class_of(mark->style), key, shown ? " checked" : "", html_text(mark->title),
                       whose.empty() ? "" : fmt::format(" ({})", whose));
  }
  return out + "</p>";
}

constexpr std::string_view fabric_section = R"(<section><h2>Fabric</h2>{legends}
<p class="finder control"><input id="find" type="search" autocomplete="off"
  placeholder="Find a switch or a host" aria-label="Find a switch or a host, by name or GUID"><span id="outcome" role="status"></span></p>
<div class="{arrangement}">{figures}</div>
<p class="hint control">Click a switch or a cable for its ports and loads. Zoom with + and &minus;, a
pinch, or Ctrl and the wheel. Drag or use the arrow keys to move. 0 resets the view, Esc the selection.</p>
</section>
)";

constexpr std::string_view fabric_figure = R"(<figure class="drawing">
<figcaption><span>{title}</span><button class="control zoom-out" aria-label="Zoom out">&minus;</button>
<button class="control zoom-in" aria-label="Zoom in">+</button>
<button class="control reset">Reset view</button></figcaption>
<div class="frame">{picture}<div class="tip" hidden></div></div>
<div class="selected scroll" hidden></div>
<script type="application/json">{cabling}</script>
</figure>)";

}  // namespace

std::string mark_key(const Report& report, const Mark& mark) {
  return fmt::format("{} {}", report.side_of(mark.routing), html_text(mark.title));
}

std::string draw_fabrics(const Report& report, const Document& document) {
  constexpr double page_width = 1160;
  const std::vector<Side> sides = report.sides();
  const SwitchGraph& graph = std::ranges::max(sides, {}, [](Side side) {
                               return side.routing->graph.switches.size();
                             }).routing->graph;
  if (graph.switches.empty()) return "";
  const Layout layout = lay_out(graph);
  const LoadScale scale(report);
  const std::vector<ListedMark> marks = list_marks(report, document);
  const bool side_by_side =
      sides.size() > 1 && (layout.rows > 0 ? layout.widest_row <= 9 : graph.switches.size() <= 100);
  std::string figures;
  for (const Side& side : sides) {
    // The sides share a layout, unless they are dumps that each have a switch of their own.
    const SwitchGraph& own = side.routing->graph;
    const bool shares = has_switches_of(graph, own);
    Drawing drawing(*side.routing, shares ? graph : own, shares ? layout : lay_out(own),
                    side_by_side ? page_width / 2 : page_width);
    figures += fmt::format(fabric_figure, fmt::arg("title", side.title),
                           fmt::arg("picture", std::move(drawing).draw(scale, marks)),
                           fmt::arg("cabling", cabling_as_json(*side.routing)));
  }
  return fmt::format(
      fabric_section,
      fmt::arg("legends", draw_load_legend(report, scale) + legend_of(report, marks)),
      fmt::arg("arrangement", side_by_side ? "beside" : ""), fmt::arg("figures", figures));
}

}  // namespace osmlash
