// osmlash job.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "cli/operate/plugin_link.h"
#include "fabric/demand.h"

namespace osmlash::operate {
namespace {

constexpr std::size_t hostlist_width = 24;

void say(const std::string& line) { fmt::print("{}\n", printable(line)); }

std::string title_of_pattern(const std::string& name) {
  const auto* const pattern =
      std::ranges::find(all_collectives, name, [](Collective one) { return name_of(one); });
  return pattern == all_collectives.end() ? name : title_of(*pattern);
}

void print_figures(const Message& job) {
  if (job.at("patterns").empty()) return;
  const auto mbps = job.at("link_mbps").get<double>();
  fmt::print("\n  {:26}{:>10}{:>10}{:>12}\n", "Share of the link rate", "Expected", "Ceiling",
             "Per GB");
  for (const Message& one : job.at("patterns")) {
    const auto share = one.at("share").get<double>();
    fmt::print("  {:26}{:>10.2f}{:>10.2f}{:>12}\n", title_of_pattern(one.at("pattern")), share,
               one.at("ceiling").get<double>(),
               share * mbps > 0 ? fmt::format("{:.0f} ms", 8e6 / (share * mbps)) : "");
  }
}

void print_job(const Message& job) {
  say(job.at("verdict"));
  const std::size_t rails = job.at("rails");
  say(fmt::format("It runs on {}{}.", job.at("hostlist").get<std::string>(),
                  rails > 1 ? fmt::format(", with {} rails", rails) : ""));
  print_figures(job);
  std::size_t place = 0;
  for (const Message& cause : job.at("causes")) {
    if (place == 0) fmt::print("\nCauses, the costliest first:\n");
    say(fmt::format("  {}. {:.0f}%: {}.", ++place, 100 * cause.at("cost").get<double>(),
                    cause.at("text").get<std::string>()));
    say("     " + cause.at("remedy").get<std::string>());
  }
}

void print_ranking(const Message& jobs, std::size_t slowed) {
  fmt::print("The fabric slows {} of {} running jobs.\n", slowed, jobs.size());
  if (jobs.empty()) return;
  fmt::print("\n  {:12} {:{}} {:>5}  {}\n", "Job", "Servers", hostlist_width, "Speed",
             "Main cause");
  for (const Message& job : jobs) {
    std::string hostlist = job.at("hostlist");
    if (hostlist.size() > hostlist_width)
      hostlist = fmt::format("{} servers", job.at("servers").get<std::size_t>());
    const Message& causes = job.at("causes");
    say(fmt::format("  {:12} {:{}} {:>5.2f}  {}", job.at("id").get<std::string>(), hostlist,
                    hostlist_width, job.at("speed").get<double>(),
                    causes.empty() ? "none" : causes.front().at("text").get<std::string>()));
  }
}

void require_jobs(const Message& answer, const std::string& id) {
  const std::string file = answer.at("jobs_file");
  if (file.empty()) {
    throw std::runtime_error(
        "the plugin knows of no jobs: add osmlash.jobs=FILE to event_plugin_options, and have the "
        "Slurm hook write that file");
  }
  if (id.empty() || !answer.at("jobs").empty()) return;
  const std::string problem = answer.at("jobs_file_problem");
  throw std::runtime_error(
      problem.empty()
          ? fmt::format("{0} lists no job {1}; if it has ended, see `osmlash history --job {1}`",
                        file, id)
          : fmt::format("job {} is not known, since {}", id, problem));
}

}  // namespace

Exit run_job(const Arguments& arguments) {
  const Message answer = PluginLink(arguments).ask("job", {arguments.job});
  require_jobs(answer, arguments.job);
  const Message& jobs = answer.at("jobs");
  const auto slowed = static_cast<std::size_t>(std::count_if(
      jobs.begin(), jobs.end(), [](const Message& job) { return !job.at("causes").empty(); }));
  const Exit exit = slowed > 0 ? Exit::Findings : Exit::Sound;
  if (arguments.json) {
    print_json(answer);
    return exit;
  }
  jobs.size() == 1 && !arguments.job.empty() ? print_job(jobs.front())
                                             : print_ranking(jobs, slowed);
  if (const std::string problem = answer.at("jobs_file_problem"); !problem.empty())
    say("The jobs may have changed, since " + problem + ".");
  if (answer.at("counters") == "off")
    fmt::print("\nErrors and congestion were not looked at: set `perfmgr TRUE` in opensm.conf.\n");
  if (answer.at("counters") == "starting")
    fmt::print(
        "\nErrors and congestion were not looked at: perfmgr has not read the ports often enough "
        "yet.\n");
  return exit;
}

}  // namespace osmlash::operate
