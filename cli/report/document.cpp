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

Cell result_of(const TrafficCheck& check) {
  if (!check.verdict) return {"not checked", Tone::Warning};
  if (check.verdict->sound()) return {"sound", Tone::Good};
  std::vector<std::string> faults;
  if (check.has_loop()) faults.emplace_back("credit loop");
  if (check.verdict->lost_pairs > 0) {
    faults.push_back(grouped(check.verdict->lost_pairs) + " unreachable");
  }
  if (check.verdict->dropped_turns > 0) faults.emplace_back("drops");
  return {fmt::to_string(fmt::join(faults, ", ")), check.required ? Tone::Bad : Tone::Warning};
}

Section checks_of(const Report& report) {
  Section section{"Checks", {}, "lll", {heading_of(report)}};
  for (std::size_t i = 0; i < report.routing.checks.size(); ++i) {
    Row& row = section.rows.emplace_back(Row{std::string(report.routing.checks[i].title)});
    for (const Side& side : report.sides()) row.push_back(result_of(side.routing->checks[i]));
  }
  return section;
}

Section bandwidth_of(const Report& report) {
  Section section{"Bandwidth of a flow, as a share of a link", {}, "lrr", {heading_of(report)}};
  for (const TrafficFigure& figure : traffic_figures(report.routing)) {
    section.rows.push_back({std::string(figure.title)});
  }
  for (const Side& side : report.sides()) {
    auto row = section.rows.begin();
    for (const TrafficFigure& figure : traffic_figures(*side.routing)) {
      std::string text = fmt::format("{:.3f}", figure.rate.share);
      if (side.routing->speeds_known()) text += fmt::format(" {:>6.1f} Gb/s", figure.rate.gbps);
      (++row)->emplace_back(text);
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
  section.paragraphs.push_back(
      weakest.tried == cables
          ? "Each cable between switches was failed in turn, and the routing repaired."
          : fmt::format("Of {} cables, the {} that are hardest to spare were failed in turn, and "
                        "the routing repaired.",
                        grouped(cables), grouped(weakest.tried)));
  const double intact = routing.metrics.bandwidth;
  for (const CableLoss& loss : weakest.worst_first) {
    Row& row = add_cable(section, routing, port_of(routing, loss.link));
    row.emplace_back(grouped(loss.cut_off_pairs), loss.cut_off_pairs > 0 ? Tone::Bad : Tone::Plain);
    row.emplace_back(fmt::format("{:+.2f}%", intact > 0 ? 100 * (loss.bandwidth / intact - 1) : 0));
    row.emplace_back(grouped(loss.max_load));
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

std::string_view subject_of(const Report& report) {
  if (report.is_of_two_dumps()) return "The second dump";
  if (report.drains)
    return report.failures.empty() ? "After the drain" : "After the failure and the drain";
  if (report.before != nullptr) return "After the failure";
  return report.ours != nullptr ? "The tables in force" : "";
}

std::string plan_of(const Plan& plan) {
  return fmt::format("osmlash {} it in {:.3f} s on {}, safe {}.",
                     plan.repaired() ? "repaired" : "routed", plan.diagnostics.seconds,
                     counted(plan.vl_count, "VL", "VLs"),
                     plan.layer_count == 1 ? "on any SL" : "on the path's SL");
}

std::string size_of(const std::string& source, const Assessment& routing) {
  return fmt::format("{}: {}, {}, {} between switches.", source,
                     counted(routing.graph.switches.size(), "switch", "switches"),
                     counted(routing.host_count, "host", "hosts"),
                     counted(routing.graph.links.size() / 2, "cable", "cables"));
}

std::vector<std::string> sources_of(const Report& report) {
  if (report.before == nullptr) return {size_of(report.source, report.routing)};
  if (report.is_of_two_dumps()) {
    return {"Before, " + size_of(report.before_source, *report.before),
            "After, " + size_of(report.source, report.routing)};
  }
  std::vector<std::string> lines{size_of(report.source, *report.before)};
  if (!report.failures.empty()) lines.push_back(describe_failures(report));
  if (report.drains) {
    lines.push_back(
        fmt::format("Routes stay off {} for the drain.",
                    counted(report.routing.plan->request.avoided.size(), "cable", "cables")));
  }
  return lines;
}

std::vector<std::string> summary_of(const Report& report) {
  std::vector<std::string> lines = sources_of(report);
  const Plan* plan = report.sides().back().routing->plan;
  if (plan != nullptr) lines.push_back(plan_of(*plan));
  const Assessment& in_force = report.routing;
  if (report.ours != nullptr && in_force.metrics.bandwidth * in_force.collectives.shift.share > 0) {
    lines.push_back(
        fmt::format("Its routing has {:.2f} times the bandwidth of the tables in force, {:.2f} in "
                    "an all-to-all.",
                    report.ours->metrics.bandwidth / in_force.metrics.bandwidth,
                    report.ours->collectives.shift.share / in_force.collectives.shift.share));
  }
  if (report.change) {
    lines.push_back(fmt::format("{} {:.2f}% of the forwarding entries and {:.2f}% of the path SLs.",
                                report.ours != nullptr ? "Adopting it changes" : "That changes",
                                100 * report.change->entries, 100 * report.change->path_sls));
  }
  if (report.routing.plan == nullptr) {
    lines.emplace_back("Adaptive routing is not judged: these are the static tables.");
  }
  for (const std::string& warning : report.routing.warnings) lines.push_back("Warning: " + warning);
  return lines;
}

Tone tone_of(const Assessment& routing) {
  if (!routing.sound()) return routing.only_spines_unrouted ? Tone::Warning : Tone::Bad;
  const bool is_clean = routing.first_with_loop() == nullptr && routing.warnings.empty();
  return is_clean ? Tone::Good : Tone::Warning;
}

Cell headline_of(const Report& report) {
  Cell headline{verdict_of(report.routing), tone_of(report.routing)};
  if (const std::size_t faulty = report.faulty_drains(); faulty > 0) {
    headline.text += fmt::format(" {} not in force.", counted(faulty, "drain is", "drains are"));
    headline.tone = std::max(headline.tone, Tone::Warning);
  }
  return headline;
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

Section cable_table(const Assessment& routing, const std::string& title, MarkStyle style,
                    std::string_view alignment, Row heading) {
  return {title, {}, alignment, {std::move(heading)}, Mark{title, style, &routing}};
}

Row& add_cable(Section& table, const Assessment& routing, PortRef from) {
  if (!routing.fabric.nodes[from.node].is_switch()) table.mark.reset();  // only switches are drawn
  if (table.mark) table.mark->cables.push_back(from);
  const PortRef to = routing.fabric.port(from).peer.value_or(from);
  return table.rows.emplace_back(Row{routing.labels.of(from), routing.labels.of(to)});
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
  const Assessment& routing = report.routing;
  Document document{
      subject_of(report),         headline_of(report),
      summary_of(report),         {checks_of(report), bandwidth_of(report), figures_of(report)},
      describe_findings(routing), marks_beside(report)};
  if (const Plan* plan = report.sides().back().routing->plan) {
    if (!errors_of(*plan).empty())
      document.details.push_back({"Errors from osmlash", errors_of(*plan)});
    if (!warnings_of(*plan).empty()) {
      document.details.push_back({"Warnings from osmlash", warnings_of(*plan)});
    }
  }
  std::ranges::move(describe_differences(report), std::back_inserter(document.details));
  if (report.drains) document.details.push_back(describe_drains(*report.drains));
  if (const Plan* goal = report.goal())
    document.details.push_back(describe_schedule(report, *goal));
  if (report.jobs) document.details.push_back(describe_jobs(report, *report.jobs));
  if (!routing.slow_cables.empty()) document.details.push_back(slow_cables_of(routing));
  if (report.weakest) {
    document.details.push_back(weakest_cables_of(routing, *report.weakest));
  } else if (routing.metrics.max_load > 0) {
    document.details.push_back(busiest_links_of(report));
  }
  return document;
}

}  // namespace osmlash
