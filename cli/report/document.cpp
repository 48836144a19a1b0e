#include "cli/report/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/describe.h"

namespace osmlash {
namespace {

constexpr std::size_t busiest_links_shown = 3;
constexpr std::size_t slow_cables_shown = 20;

Row heading_of(const Report& report) {
  Row heading{""};
  for (const Side& side : report.sides()) heading.emplace_back(std::string(side.title));
  return heading;
}

// The checker judges the pairs that cables join, so the others are added here.
Cell result_of(const TrafficCheck& check, const Assessment& routing, std::size_t lost_hosts) {
  if (!check.verdict) return {"not checked", Tone::Warning};
  std::vector<std::string> faults;
  if (check.has_loop()) faults.emplace_back("credit loop");
  if (check.verdict->lost_pairs > 0) {
    faults.push_back(grouped(check.verdict->lost_pairs) + " unreachable");
  }
  if (check.verdict->dropped_turns > 0) faults.emplace_back("drops");
  if (routing.cut_off_pairs > 0)
    faults.push_back(grouped(routing.cut_off_pairs) + " pairs cut off");
  if (!faults.empty()) {
    const bool is_bad = check.required || routing.cut_off_pairs > 0;
    return {fmt::to_string(fmt::join(faults, ", ")), is_bad ? Tone::Bad : Tone::Warning};
  }
  if (routing.has_unjudged_routes) return {"static routes sound", Tone::Warning};
  if (lost_hosts == 0) return {"sound", Tone::Good};
  return {"sound without " + counted(lost_hosts, "host", "hosts"), Tone::Warning};
}

Section checks_of(const Report& report) {
  Section section{"Checks", {}, "lll", {heading_of(report)}};
  for (std::size_t i = 0; i < report.routing.checks.size(); ++i) {
    Row& row = section.rows.emplace_back(Row{std::string(report.routing.checks[i].title)});
    for (const Side& side : report.sides()) {
      const std::size_t lost = side.routing == &report.routing ? report.lost_hosts.size() : 0;
      row.push_back(result_of(side.routing->checks[i], *side.routing, lost));
    }
  }
  return section;
}

Section bandwidth_of(const Report& report) {
  Section section{"Bandwidth of a flow, as a share of a link", {}, "lrr", {heading_of(report)}};
  if (!report.lost_hosts.empty())
    section.paragraphs.emplace_back("Both are of the hosts that are left.");
  if (report.routing.has_jobs())
    section.paragraphs.emplace_back("Between all hosts, whatever their jobs.");
  if (report.routing.cut_off_pairs > 0) {
    section.paragraphs.emplace_back(
        "Pairs that are cut off count as 0, and leave their links to the others.");
  }
  for (const TrafficFigure& figure : traffic_figures(report.routing)) {
    section.rows.push_back({std::string(figure.title)});
  }
  for (const Side& side : report.sides()) {
    auto row = section.rows.begin();
    for (const TrafficFigure& figure : traffic_figures(*side.routing)) {
      std::string text = fmt::format("{:.3f}", figure.rate.share);
      if (side.routing->speeds_known()) text += fmt::format(" {:>6.1f} Gb/s", figure.rate.gbps);
      (++row)->emplace_back(text, side.routing->cut_off_pairs > 0 ? Tone::Bad : Tone::Plain);
    }
  }
  return section;
}

Section figures_of(const Report& report) {
  Section section{"Paths between hosts", {}, "lrr", {heading_of(report)}};
  const auto add = [&](const char* title, std::string (*figure)(const Assessment&)) {
    Row& row = section.rows.emplace_back(Row{title});
    for (const Side& side : report.sides()) row.emplace_back(figure(*side.routing));
  };
  using A = const Assessment&;
  add("Pairs on the busiest link", [](A a) { return grouped(a.metrics.max_load); });
  add("Pairs on a link, if spread evenly",
      [](A a) { return grouped(static_cast<std::uint64_t>(std::round(a.metrics.even_load))); });
  add("Hops on the longest path", [](A a) { return grouped(a.metrics.max_hops); });
  add("Hops on average", [](A a) { return fmt::format("{:.2f}", a.metrics.mean_hops); });
  add("Longer than the shortest paths",
      [](A a) { return fmt::format("{:.1f}%", 100 * (a.metrics.stretch - 1)); });
  add("VLs used", [](A a) { return grouped(a.vls_used()); });
  add("SLs used", [](A a) { return grouped(a.sls_used()); });
  return section;
}

Section busiest_links_of(const Report& report) {
  const Assessment& routing = report.routing;
  std::vector<LinkId> links;
  for (const LinkId id : routing.graph.links.ids()) links.push_back(id);
  std::ranges::stable_sort(links, std::greater{},
                           [&](LinkId id) { return routing.metrics.load[id]; });
  links.resize(std::min(links.size(), busiest_links_shown));
  Section section =
      cable_table(routing, "Busiest links", MarkStyle::Busy, "llr", {"From", "To", "Pairs"});
  if (report.ours != nullptr) section.title += " in force";
  for (const LinkId id : links) {
    add_cable(section, routing, port_of(routing, id))
        .emplace_back(grouped(routing.metrics.load[id]));
  }
  return section;
}

Section slow_cables_of(const Assessment& routing) {
  Section section = cable_table(routing, "Slow cables", MarkStyle::Slow, "llll",
                                {"Between", "And", "Runs at", "Its peers"});
  const std::size_t count = routing.slow_cables.size();
  section.paragraphs.push_back(
      fmt::format("{} slower or narrower than most others at the same switch.{}",
                  counted(count, "cable runs", "cables run"),
                  count > slow_cables_shown ? " These are the slowest; --json lists all." : ""));
  const auto rate_of = [&](PortRef at) { return rate_name_of(routing.fabric.port(at)); };
  for (const SlowCable& cable :
       std::span(routing.slow_cables).first(std::min(count, slow_cables_shown))) {
    Row& row = add_cable(section, routing, cable.from);
    row.emplace_back(rate_of(cable.from), Tone::Warning);
    row.emplace_back(rate_of(cable.usual));
  }
  return section;
}

Section weakest_cables_of(const Assessment& routing, const WeakestCables& weakest) {
  const std::size_t cables = routing.graph.links.size() / 2;
  if (cables == 0) return {"Weakest cables", {"There is no cable between two switches."}};
  Section section = cable_table(routing, "Weakest cables", MarkStyle::Weak, "llrrr",
                                {"Between", "And", "Pairs cut off", "Bandwidth", "Busiest link"});
  if (weakest.worst_first.front().cut_off_pairs > routing.cut_off_pairs) {
    section.alignment += 'l';
    section.rows[0].emplace_back("Hosts cut off");
  }
  section.paragraphs.push_back(
      weakest.tried == cables
          ? "Each cable between switches was failed in turn, and the routing repaired."
          : fmt::format("Of {} cables, the {} that are hardest to spare were failed in turn, and "
                        "the routing repaired.",
                        grouped(cables), grouped(weakest.tried)));
  const double intact = weakest.intact_bandwidth;
  for (const CableLoss& loss : weakest.worst_first) {
    Row& row = add_cable(section, routing, port_of(routing, loss.link));
    row.emplace_back(grouped(loss.cut_off_pairs), loss.cut_off_pairs > 0 ? Tone::Bad : Tone::Plain);
    row.emplace_back(fmt::format("{:+.2f}%", intact > 0 ? 100 * (loss.bandwidth / intact - 1) : 0));
    row.emplace_back(grouped(loss.max_load));
    if (row.size() < section.alignment.size()) {
      row.emplace_back(shortened(hostlist_of(routing.fabric, loss.cut_off_hosts), names_shown),
                       Tone::Bad);
    }
  }
  return section;
}

// What is drawn on the routing that the verdict is not about.
std::vector<Mark> marks_beside(const Report& report) {
  const Assessment* other = report.before != nullptr ? report.before : report.ours;
  if (other == nullptr) return {};
  std::vector<Mark> marks;
  if (other == report.before) marks = mark_outage(report);
  for (Section& loop : describe_loops(*other)) {
    if (loop.mark) marks.push_back(std::move(*loop.mark));
  }
  return marks;
}

std::vector<Section> details_of(const Report& report) {
  const Assessment& routing = report.routing;
  std::vector<Section> details = describe_findings(routing);
  if (!report.lost_hosts.empty()) details.insert(details.begin(), describe_lost_hosts(report));
  if (const Plan* plan = report.sides().back().routing->plan) {
    if (!errors_of(*plan).empty()) details.push_back({"Errors from osmlash", errors_of(*plan)});
    if (!warnings_of(*plan).empty())
      details.push_back({"Warnings from osmlash", warnings_of(*plan)});
  }
  if (const auto& differences = report.differences_from_plan) {
    details.push_back(describe_cabling(routing, "Differences from the plan", *differences));
  }
  std::ranges::move(describe_differences(report), std::back_inserter(details));
  if (report.drains) details.push_back(describe_drains(*report.drains));
  if (const Plan* goal = report.goal()) details.push_back(describe_schedule(report, *goal));
  if (!routing.slow_cables.empty()) details.push_back(slow_cables_of(routing));
  if (!routing.miscabling.empty())
    details.push_back(describe_cabling(routing, "Cabling", routing.miscabling));
  if (report.weakest) details.push_back(weakest_cables_of(routing, *report.weakest));
  if (routing.metrics.max_load > 0) details.push_back(busiest_links_of(report));
  return details;
}

}  // namespace

bool Section::has_heading() const {
  return !rows.empty() &&
         std::ranges::any_of(rows.front(), [](const Cell& cell) { return !cell.text.empty(); });
}

std::array<TrafficFigure, 4> traffic_figures(const Assessment& routing) {
  const Collectives& collectives = routing.collectives;
  return {
      {{"bandwidth", "Random pairs", {routing.metrics.bandwidth, routing.metrics.bandwidth_gbps}},
       {"shift", "All-to-all, mean flow", collectives.shift},
       {"shift_slowest", "All-to-all, slowest flow", collectives.shift_slowest},
       {"ring", "Ring", collectives.ring}}};
}

std::optional<PortRef> on_switch(const Fabric& fabric, PortRef port) {
  for (const PortRef end : {port, fabric.port(port).peer.value_or(port)}) {
    if (fabric.nodes[end.node].is_switch()) return end;
  }
  return std::nullopt;
}

Section cable_table(const Assessment& routing, const std::string& title, MarkStyle style,
                    std::string alignment, Row heading) {
  return {title, {}, std::move(alignment), {std::move(heading)}, Mark{title, style, &routing}};
}

Row& add_cable(Section& table, const Assessment& routing, PortRef from) {
  Pick& pick = table.picks.emplace_back(Pick{&routing});
  if (const auto end = on_switch(routing.fabric, from); end && table.mark) {
    table.mark->cables.push_back(*end);
    pick.cables.push_back(*end);
  }
  const PortRef to = routing.fabric.port(from).peer.value_or(from);
  return table.rows.emplace_back(Row{routing.labels.of(from), routing.labels.of(to)});
}

std::string shortened(const std::string& text, std::size_t most) {
  if (text.size() <= most) return text;
  std::size_t end = most - 3;
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;  // not inside a character
  return text.substr(0, end) + "...";
}

PortRef port_of(const Assessment& routing, LinkId link) {
  const Link& leaving = routing.graph.links[link];
  return {routing.graph.switches[leaving.from].node, leaving.from_port};
}

std::string grouped(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(std::uint64_t number, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", grouped(number), number == 1 ? one : many);
}

Document compose(const Report& report) {
  Document document{subject_of(report), headline_of(report), summary_of(report)};
  for (const Section& section : {describe_completion(report), describe_limits(report)}) {
    if (section.rows.size() > 1) document.lead.push_back(section);
  }
  if (report.routing.jobs) document.jobs.push_back(describe_jobs(report));
  document.overview = {checks_of(report), bandwidth_of(report), figures_of(report)};
  document.details = details_of(report);
  document.marks = marks_beside(report);
  return document;
}

}  // namespace osmlash
