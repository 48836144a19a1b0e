// The head of a report: its verdict, and the lines that say what was judged and what would change.
#include <fmt/core.h>

#include <algorithm>

#include "cli/report/document.h"

namespace osmlash {
namespace {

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
  if (report.is_of_two_sources()) {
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

std::string changes_of(const Change& change) {
  return fmt::format("changes {:.2f}% of the forwarding entries and {:.2f}% of the path SLs",
                     100 * change.entries, 100 * change.path_sls);
}

std::string speeds_after(const JobCompletion& before, const JobCompletion& after) {
  const std::string speedups = speedups_of(before, after);
  return speedups.empty() ? "" : fmt::format(" Speeds change by these factors: {}.", speedups);
}

std::string switch_over_of(const SwitchOver& start, bool has_jobs) {
  std::string text =
      start.keeps_routes
          ? fmt::format("At the switch-over, the plugin keeps the routes between hosts{}.",
                        has_jobs ? ", except those that it moves for the jobs" : "")
          : fmt::format("At the switch-over, the plugin replaces these tables, which {}.",
                        changes_of(start.change));
  if (start.keeps_routes && start.change.path_sls > 0)
    text += fmt::format(" {:.2f}% of the path SLs change.", 100 * start.change.path_sls);
  if (start.idle_cables == 0) return text;
  return text + fmt::format(" It leaves {} idle, as these tables do, until `osmlash release`.",
                            counted(start.idle_cables, "cable", "cables"));
}

std::vector<std::string> consequences_of(const Report& report, const Change& change) {
  std::vector<std::string> lines;
  if (const auto& start = report.switch_over)
    lines.push_back(switch_over_of(*start, report.routing.has_jobs()));
  if (report.ours == nullptr) {
    lines.push_back(
        fmt::format("{} {}.", lines.empty() ? "That" : "In all, the growth", changes_of(change)));
    if (const auto& rebalance = report.rebalance) {
      lines.push_back(fmt::format("A rebalance after that {}.{}", changes_of(rebalance->change),
                                  speeds_after(report.routing.completion, rebalance->completion)));
    }
    return lines;
  }
  const std::string speeds = speeds_after(report.routing.completion, report.ours->completion);
  const bool has_idle = report.switch_over && report.switch_over->idle_cables > 0;
  if (report.waits_for_rebalance() || has_idle) {
    lines.push_back(fmt::format("{} rebalance{}, when you ask for it, {}.{}",
                                report.ours->has_jobs() ? "With the jobs' routes, a" : "A",
                                has_idle ? " on all cables" : "", changes_of(change), speeds));
  } else {
    lines.back() += speeds;
  }
  return lines;
}

Tone tone_of(const Assessment& routing) {
  if (!routing.sound()) return routing.only_spines_unrouted ? Tone::Warning : Tone::Bad;
  const bool is_clean = routing.first_with_loop() == nullptr && routing.warnings.empty() &&
                        !routing.has_unjudged_routes;
  return is_clean ? Tone::Good : Tone::Warning;
}

}  // namespace

std::string_view subject_of(const Report& report) {
  if (report.is_of_growth()) return "As planned";
  if (report.is_of_two_sources()) return "The second dump";
  if (report.drains) {
    return report.failures.empty() ? "After the drain" : "After the failure and the drain";
  }
  if (report.before != nullptr) return "After the failure";
  return report.ours != nullptr ? "The tables in force" : "";
}

Cell headline_of(const Report& report) {
  constexpr std::size_t names_in_headline = 40;
  Cell headline{verdict_of(report.routing), tone_of(report.routing)};
  const auto add = [&](std::size_t count, const char* one, const char* many) {
    if (count == 0) return;
    headline.text += fmt::format(" {}.", counted(count, one, many));
    headline.tone = std::max(headline.tone, Tone::Warning);
  };
  add(report.faulty_drains(), "drain is not in force", "drains are not in force");
  add(report.harmful_differences(), "difference from the plan costs bandwidth",
      "differences from the plan cost bandwidth");
  if (const auto& islands = report.routing.islands; islands.size() > 1) {
    std::vector<PortRef> hosts;
    for (const Island& island : std::span(islands).subspan(1)) {
      hosts.insert(hosts.end(), island.hosts.begin(), island.hosts.end());
    }
    headline.text += fmt::format(
        " Cut off: {}.", shortened(hostlist_of(report.routing.fabric, hosts), names_in_headline));
  }
  if (report.lost_hosts.empty()) return headline;
  headline.text[0] = headline.text[0] == 'S' ? 's' : 'n';  // "Sound" or "Not sound"
  return {
      fmt::format(
          "{} lost: {}. The rest is {}", counted(report.lost_hosts.size(), "host is", "hosts are"),
          shortened(hostlist_of(report.before->fabric, report.lost_hosts), names_in_headline),
          headline.text),
      Tone::Bad};
}

std::vector<std::string> summary_of(const Report& report) {
  std::vector<std::string> lines = sources_of(report);
  const Plan* plan = report.sides().back().routing->plan;
  if (plan != nullptr) lines.push_back(plan_of(*plan));
  if (report.change)
    std::ranges::move(consequences_of(report, *report.change), std::back_inserter(lines));
  if (report.routing.plan == nullptr) {
    lines.emplace_back("Adaptive routing is not judged: these are the static tables.");
  }
  for (const std::string& warning : report.routing.warnings) lines.push_back("Warning: " + warning);
  return lines;
}

}  // namespace osmlash
