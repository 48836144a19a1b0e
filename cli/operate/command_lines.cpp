// The command lines of the commands that deal with a running plugin.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/operate/operate.h"

namespace osmlash {
namespace operate {
namespace {

constexpr const char* status_help = R"(Reads the plugin's status files, so it needs no root.

Exit code: 0 well, 1 something needs attention, 2 the plugin is dead, stuck or not in charge,
or the fabric lacks its tables.)";

constexpr const char* job_help = R"(Examples:
  sudo osmlash job 4711    why it is slow, and what to do
  sudo osmlash job         all running jobs, the slowest first

Exit code: 0 the fabric slows nothing, 1 it does, 2 no such job or no answer from opensm.)";

constexpr const char* history_help = R"(Examples:
  osmlash history --since 2d
  osmlash history --place leaf07:19
  osmlash history --job 4711           also after it has ended

A TIME is 2026-12-31, "2026-12-31 14:05", 14:05, or 30m, 2h or 7d for so long ago.
Reads the plugin's files, so it needs neither root nor a running opensm.)";

constexpr const char* drain_help = R"(Examples:
  sudo osmlash drain leaf07:19             the cable in that port
  sudo osmlash drain spine2 --dry-run      would it be refused?

Exit code: 0 safe to pull, 1 refused or not in force, 2 misuse or no answer from opensm.)";

constexpr const char* release_help = R"(Examples:
  sudo osmlash release leaf07:19    put a cable that flapped back to use
  sudo osmlash release spine2       stop reporting a switch that is gone for good

Exit code: 0 done, 1 refused or not in force, 2 misuse or no answer from opensm.)";

constexpr const char* exit_codes =
    "Exit code: 0 done, 1 refused or not in force, 2 misuse or no answer from opensm.";

constexpr std::size_t max_reason_bytes = 500;

struct Subcommand {
  CLI::App& line;
  Arguments& arguments;

  const Subcommand& waits() const {
    line.add_option("--wait", arguments.wait,
                    fmt::format("How long to wait for opensm (default: {})", arguments.wait))
        ->check(CLI::Range(1, INT_MAX).description(""))
        ->type_name("SECONDS");
    return *this;
  }
  CLI::Option* takes_places() const {
    return line.add_option("PLACE", arguments.places, "A switch, or SWITCH:PORT for a cable")
        ->type_name("");
  }
  const Subcommand& can_rehearse(const char* help) const {
    line.add_flag("--dry-run", arguments.dry_run, help);
    return *this;
  }
  void filters() const {
    line.add_option("--since", arguments.since, "Only from then on")->type_name("TIME");
    line.add_option("--until", arguments.until, "Only up to then")->type_name("TIME");
    line.add_option("--place", arguments.places, "Only at this switch, server or NODE:PORT")
        ->type_name("PLACE");
    line.add_option("--job", arguments.job, "Only what touched this job")->type_name("ID");
    line.add_flag("--all", arguments.all, "Also the starts, ends and routes of all jobs");
  }
  const Subcommand& changes_routes() const {
    line.add_flag("--force", arguments.force,
                  "Also if it costs much, or takes routes away for a moment");
    line.add_option("--reason", arguments.reason, "Why, for the history")
        ->check([](const std::string& text) {
          return text.size() > max_reason_bytes
                     ? fmt::format("the limit is {} bytes", max_reason_bytes)
                     : "";
        })
        ->type_name("TEXT");
    return *this;
  }
};

Subcommand add(CLI::App& app, Action& chosen, const char* name, const char* purpose,
               const char* footer, Exit (*run)(const Arguments&)) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& line = *app.add_subcommand(name, purpose);
  line.add_flag("--json", arguments->json, "Print JSON instead of text");
  line.add_option_function<std::string>(
          "--cache-dir", [arguments](const std::string& path) { arguments->cache_dir = path; },
          fmt::format("OpenSM's cache folder (default: {})", arguments->cache_dir.string()))
      ->envname("OSM_CACHE_DIR")
      ->type_name("DIR");
  line.add_option("--guid", arguments->port_guid, "The port of the opensm, if several run here")
      ->type_name("GUID");
  line.footer(footer);
  line.callback([&chosen, arguments, run] { chosen = [=] { return run(*arguments); }; });
  return {line, *arguments};
}

}  // namespace
}  // namespace operate

void add_operating_commands(CLI::App& app, Action& chosen) {
  namespace op = operate;
  op::add(app, chosen, "status", "Show whether the plugin is in charge, and what needs doing",
          op::status_help, op::run_status);
  const op::Subcommand job =
      op::add(app, chosen, "job", "Tell why a running job is slow", op::job_help, op::run_job);
  job.waits()
      .line.add_option("ID", job.arguments.job, "A job's id, or one of its servers")
      ->type_name("");
  op::add(app, chosen, "history", "List what went down, came back, was held, drained or rerouted",
          op::history_help, op::run_history)
      .filters();
  op::add(app, chosen, "drain", "Move all traffic off switches or cables, to work on them",
          op::drain_help, op::run_drain)
      .waits()
      .changes_routes()
      .can_rehearse("Only say what it would move and cost, and whether it would be refused")
      .takes_places()
      ->required();
  op::add(app, chosen, "undrain", "Put drained switches or cables back to use", op::exit_codes,
          op::run_undrain)
      .waits()
      .changes_routes()
      .can_rehearse("Only say what it would move")
      .takes_places()
      ->required();
  const op::Subcommand release = op::add(
      app, chosen, "release", "End a hold, use what was found idle, or stop missing what is down",
      op::release_help, op::run_release);
  auto* places = release.waits().changes_routes().takes_places();
  auto* all = release.line.add_flag("--all", release.arguments.all, "Everywhere")->excludes(places);
  release.line.parse_complete_callback([places, all] {
    if (places->empty() && all->empty()) throw CLI::RequiredError("PLACE or --all");
  });
  op::add(app, chosen, "rebalance", "Have the running plugin route the fabric afresh",
          op::exit_codes, op::run_rebalance)
      .waits()
      .changes_routes()
      .can_rehearse("Only say what would move, and what that would gain");
}

}  // namespace osmlash
