// When collectives end, in words: for each pattern, for each job, and the links that set it.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/report/document.h"
#include "diagnosis/crossings.h"

namespace osmlash {
namespace {

constexpr std::size_t hostlist_shown = 24;
constexpr std::size_t warnings_shown = 20;
constexpr std::size_t limits_drawn = 12;
constexpr double noticeable = 0.005;

// Those that any side has.
std::vector<Collective> patterns_of(const Report& report) {
  std::vector<Collective> patterns;
  for (const Collective pattern : all_collectives) {
    const auto has = [&](Side side) { return side.routing->completion.find(pattern) != nullptr; };
    if (std::ranges::any_of(report.sides(), has)) patterns.push_back(pattern);
  }
  return patterns;
}

Cell time_of(const JobCompletion& figures, Collective pattern) {
  const Completion* one = figures.find(pattern);
  if (one == nullptr) return "";
  if (one->share == 0) return {"never ends", Tone::Bad};
  if (figures.mbps == 0) return fmt::format("{:.3f}", one->share);
  return fmt::format("{:.3f} {:>5.0f} ms", one->share, 8e6 / (one->share * figures.mbps));
}

std::vector<PortRef> drawn_cables(const Assessment& routing, std::span<const Wire> wires) {
  std::vector<PortRef> cables;
  for (const Wire wire : wires.first(std::min(wires.size(), limits_drawn))) {
    cables.push_back({routing.graph.switches[wire.at].node, wire.port});
  }
  return cables;
}

Cell gain_of(const Completion* before, const Completion* after) {
  if (after == nullptr) return "";
  Cell cell{fmt::format("{:.2f}", after->share), after->share == 0 ? Tone::Bad : Tone::Plain};
  if (before != nullptr && std::abs(after->share - before->share) > noticeable) {
    cell.text = fmt::format("{:.2f} to {}", before->share, cell.text);
    cell.tone = std::max(cell.tone, after->share > before->share ? Tone::Good : Tone::Warning);
  }
  if (after->ceiling < 1 - noticeable) cell.text += fmt::format(" ({:.2f})", after->ceiling);
  return cell;
}

// Of its slowest pattern.
std::span<const Wire> limits_of(const MeasuredJob& job) {
  const auto& patterns = job.completion.patterns;
  if (patterns.empty()) return {};
  return std::ranges::min_element(patterns, {}, &Completion::share)->limits;
}

void add_job(Section& section, const Assessment& routing, const MeasuredJob& job,
             const MeasuredJob* before, std::span<const Collective> patterns) {
  const std::string name = job.id.empty() ? "line " + grouped(job.line) : job.id;
  Row& row = section.rows.emplace_back(
      Row{name, shortened(job.short_hostlist, hostlist_shown), grouped(job.servers)});
  for (const Collective pattern : patterns) {
    row.push_back(gain_of(before != nullptr ? before->completion.find(pattern) : nullptr,
                          job.completion.find(pattern)));
  }
  const std::span<const Wire> limits = limits_of(job);
  row.emplace_back(
      limits.empty() ? "" : routing.labels.of(sender_of(routing.fabric, routing.graph, limits[0])));

  Pick pick{&routing, drawn_cables(routing, limits),
            fmt::format("{} {}: {}", job.id.empty() ? "The job on" : "Job", name,
                        counted(job.servers, "server", "servers"))};
  if (!limits.empty()) pick.caption += ", limited by " + counted(limits.size(), "link", "links");
  pick.cables.insert(pick.cables.end(), job.ports.begin(), job.ports.end());
  section.picks.push_back(std::move(pick));
}

std::string_view change_shown_for_jobs(const Report& report) {
  if (report.ours != nullptr) return ", from the tables in force to those of osmlash";
  if (report.before != nullptr) return ", before and after";
  return report.usual_jobs ? ", from osmlash's usual routes to routes for the jobs" : "";
}

}  // namespace

Section describe_completion(const Report& report) {
  const std::vector<Side> sides = report.sides();
  const Assessment& last = *sides.back().routing;
  Section section{"Completion time", {}, "lrrrr", {{""}}};
  section.paragraphs.push_back(
      fmt::format("{}: the speed as a share of the link rate{}. No routing passes the ceiling.",
                  last.has_jobs()             ? "All jobs at once, as a mean over their ranks"
                  : report.lost_hosts.empty() ? "One job on all hosts"
                                              : "One job on the hosts that are left",
                  last.completion.mbps == 0 ? "" : ", and the time for 1 GB from each adapter"));
  // Two routings of one cabling have one ceiling.
  const auto shows_ceiling = [&](Side side) {
    return report.ours == nullptr || side.routing == &last;
  };
  for (const Side& side : sides) {
    section.rows[0].emplace_back(side.title.empty() ? "Speed" : std::string(side.title));
    if (shows_ceiling(side)) section.rows[0].emplace_back("Ceiling");
  }
  for (const Collective pattern : patterns_of(report)) {
    Row& row = section.rows.emplace_back(Row{title_of(pattern)});
    for (const Side& side : sides) {
      const Completion* one = side.routing->completion.find(pattern);
      row.push_back(time_of(side.routing->completion, pattern));
      if (shows_ceiling(side)) row.emplace_back(one ? fmt::format("{:.3f}", one->ceiling) : "");
    }
  }
  return section;
}

Section describe_limits(const Report& report) {
  const Assessment& routing = report.routing;
  Section section = cable_table(routing, "Links that set it", MarkStyle::Limit, "lllr",
                                {"From", "To", "Pattern", "More like it"});
  if (report.ours != nullptr) section.title += ", in force";
  if (routing.has_jobs()) section.paragraphs.emplace_back("For the slowest job in each pattern.");
  for (const Completion& one : routing.completion.patterns) {
    if (one.limits.empty()) continue;
    Row& row = add_cable(section, routing, sender_of(routing.fabric, routing.graph, one.limits[0]));
    row.emplace_back(std::string(name_of(one.pattern)));
    row.emplace_back(grouped(one.limits.size() - 1));
    section.picks.back().cables = drawn_cables(routing, one.limits);
  }
  return section;
}

Section describe_jobs(const Report& report) {
  const Assessment& routing = *report.sides().back().routing;
  Section section{"Jobs"};
  if (!routing.jobs) return section;
  const MeasuredJobs& jobs = *routing.jobs;
  section.paragraphs.push_back(
      jobs.each.empty()
          ? "No job runs on more than one server of the fabric."
          : fmt::format("The slowest first. Each figure is a share of the link rate{}. A ceiling "
                        "below 1 follows in brackets.",
                        change_shown_for_jobs(report)));
  const std::size_t shown = std::min(jobs.warnings.size(), warnings_shown);
  for (std::size_t i = 0; i < shown; ++i) section.paragraphs.push_back(jobs.warnings[i]);
  if (shown < jobs.warnings.size()) {
    section.paragraphs.emplace_back("More lines name absent servers; --json lists all.");
  }
  if (jobs.each.empty()) return section;

  const std::vector<Collective> patterns = patterns_of(report);
  section.alignment = "llr" + std::string(patterns.size() + 1, 'l');
  section.rows.push_back({"Job", "On", "Servers"});
  for (const Collective pattern : patterns)
    section.rows[0].emplace_back(std::string(name_of(pattern)));
  section.rows[0].emplace_back("Limited at");

  const auto& earlier =
      report.sides().size() > 1 ? report.sides()[0].routing->jobs : report.usual_jobs;
  std::vector<const MeasuredJob*> ranked;
  ranked.reserve(jobs.each.size());
  for (const MeasuredJob& job : jobs.each) ranked.push_back(&job);
  std::ranges::stable_sort(ranked, {},
                           [](const MeasuredJob* job) { return std::lround(1e4 * job->speed()); });
  for (const MeasuredJob* job : ranked) {
    add_job(section, routing, *job, earlier ? earlier->on_line(job->line) : nullptr, patterns);
  }
  return section;
}

std::string speedups_of(const JobCompletion& before, const JobCompletion& after) {
  std::string text;
  for (const Completion& one : after.patterns) {
    const Completion* old = before.find(one.pattern);
    if (old == nullptr || old->share == 0) continue;
    text += fmt::format("{}{} {:.2f}", text.empty() ? "" : ", ", name_of(one.pattern),
                        one.share / old->share);
  }
  return text;
}

}  // namespace osmlash
