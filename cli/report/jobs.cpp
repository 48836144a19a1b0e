// The gain of each job, in words.
#include <fmt/core.h>

#include <algorithm>

#include "cli/report/document.h"

namespace osmlash {
namespace {

constexpr std::size_t hostlist_shown = 32;
constexpr std::size_t warnings_shown = 20;

std::string shortened(const std::string& hostlist) {
  if (hostlist.size() <= hostlist_shown) return hostlist;
  std::size_t end = hostlist_shown - 3;
  while (end > 0 && (hostlist[end] & 0xc0) == 0x80) --end;  // not inside a character
  return hostlist.substr(0, end) + "...";
}

Cell gain_of(FlowRate before, FlowRate after) {
  constexpr double noticeable = 0.005;
  const double gain = after.share - before.share;
  return {fmt::format("{:.3f} to {:.3f}", before.share, after.share), gain > noticeable ? Tone::Good
                                                                      : gain < -noticeable
                                                                          ? Tone::Warning
                                                                          : Tone::Plain};
}

}  // namespace

Section describe_jobs(const Report& report, const JobGains& gains) {
  Section section{"Jobs", {}, "rlrrrr"};
  section.paragraphs.push_back(
      gains.jobs.empty()
          ? "No job runs on more than one server of the fabric."
          : fmt::format(
                "A flow's share of a link while all jobs run, from {} to routes that follow "
                "the jobs.",
                report.ours != nullptr ? "the tables in force" : "osmlash's usual routes"));
  const std::size_t shown = std::min(gains.warnings.size(), warnings_shown);
  for (std::size_t i = 0; i < shown; ++i) section.paragraphs.push_back(gains.warnings[i]);
  if (shown < gains.warnings.size()) {
    section.paragraphs.emplace_back("More lines name absent servers; --json lists all.");
  }
  if (gains.jobs.empty()) return section;

  section.rows.push_back({"Line", "Job", "Servers", "Rails", "Ring", "All-to-all"});
  for (const JobGain& job : gains.jobs) {
    section.rows.push_back({grouped(job.line), shortened(job.hostlist), grouped(job.servers),
                            grouped(job.rails), gain_of(job.before.ring, job.after.ring),
                            gain_of(job.before.shift, job.after.shift)});
  }
  section.rows.push_back({"", "All flows", "", "", gain_of(gains.before.ring, gains.after.ring),
                          gain_of(gains.before.shift, gains.after.shift)});
  return section;
}

}  // namespace osmlash
