// The command lines of route, verify, compare, generate and limits.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/command.h"
#include "cli/report/json.h"
#include "cli/routing_commands.h"
#include "fabric/generate/generate.h"
#include "fabric/io/topology.h"

namespace osmlash {
namespace {

constexpr const char* route_examples = R"(Examples:
  ibnetdiscover > fabric.topo
  osmlash route fabric.topo --html report.html
  osmlash route fabric.topo --vls 2 --clients any-sl --out tables
  osmlash route fabric.topo --fail leaf07:19 --fail 0x0002c90300a1b2c0
  echo spine2 | osmlash route fabric.topo --drain -
  osmlash route fabric.topo --grow planned.topo
  osmlash route fabric.topo --weakest --top 5
  squeue -h -t R -o '%i: %N' | osmlash route fabric.topo --jobs -

Exit code: 0 sound, 1 findings, 2 misuse or unreadable input.)";

constexpr const char* verify_examples = R"(Examples:
  sudo osmlash verify --live --html report.html
  osmlash verify /var/log          # where opensm -D 0x43 writes its dumps
  osmlash verify /var/tmp/ibdiagnet2 --plan planned.topo
  osmlash verify tables --jobs jobs --json
  osmlash verify fabric.topo --tables fts.txt    # from ibnetdiscover and dump_fts

Exit code: 0 sound, 1 findings, 2 misuse or unreadable input.)";

constexpr const char* compare_examples = R"(Examples:
  sudo osmlash compare --live --html report.html
  osmlash compare /var/log --vls 2
  osmlash compare fabric.topo --tables fts.txt
  sudo osmlash compare --live --grow planned.topo
  osmlash compare dumps-monday dumps-tuesday

Exit code, for the tables in force, or for DIR2 or the grown fabric: 0 sound, 1 findings,
2 misuse or unreadable input.)";

constexpr const char* generate_examples = R"(

Examples:
  osmlash generate fattree3:16 hosts=8 cut=2 dead=2 > damaged.topo
  osmlash generate torus:6x6x6 | osmlash route -)";

// Adds a subcommand, whose options the caller then binds to the arguments that `run` will get.
template <class Arguments>
std::pair<CLI::App&, Arguments&> add_command(CLI::App& app, Action& chosen, const char* name,
                                             const char* purpose, Exit (*run)(const Arguments&)) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand(name, purpose);
  command.add_flag("--json", arguments->json, "Print JSON instead of text");
  command.callback([&chosen, arguments, run] { chosen = [=] { return run(*arguments); }; });
  return {command, *arguments};
}

void add_report_options(CLI::App& command, RoutingArguments& arguments, const char* clients_help) {
  command.add_option("--html", arguments.html, "Also write a page with a drawing and plots")
      ->type_name("FILE");
  add_name_map_option(command, arguments.source);
  const auto choose = [&arguments](const std::string& word) {
    for (const Clients clients : {Clients::AnySl, Clients::PathSl}) {
      if (word != name_of(clients)) continue;
      arguments.request.clients = clients;
      return;
    }
    throw CLI::ValidationError("--clients", word + " is neither any-sl nor path-sl");
  };
  command.add_option_function<std::string>("--clients", choose, clients_help)
      ->type_name("any-sl|path-sl");
  command.add_option("--threads", arguments.request.threads, "Threads to use (default: by cores)")
      ->check(CLI::Range(1U, limits::max_threads).description(""))
      ->type_name("N");
}

void add_routing_options(CLI::App& command, RoutingArguments& arguments) {
  add_report_options(command, arguments, "Whom the routing protects, as osmlash.clients does");
  command.add_option("--vls", arguments.request.max_vls, "Use at most N VLs, from 1 to 15")
      ->check(CLI::Range(1U, limits::max_data_vls).description(""))
      ->type_name("N");
  command.add_option("--jobs", arguments.jobs, "Route for these jobs, and show what each gains")
      ->type_name("FILE");
  command.add_option("--grow", arguments.grow, "Show what moves when the fabric becomes this one")
      ->type_name("FABRIC");
}

void add_source_options(CLI::App& command, RoutingArguments& arguments) {
  auto* folder =
      command
          .add_option("DIR", arguments.source.input,
                      "A folder of OpenSM's or ibdiagnet's files, or with --tables a fabric")
          ->type_name("");
  add_table_options(command, *folder, arguments.source);
  command.parse_complete_callback([folder, &arguments] {
    if (folder->empty() && !arguments.source.live) throw CLI::RequiredError("DIR or --live");
  });
}

void add_route(CLI::App& app, Action& chosen) {
  auto [command, arguments] = add_command(
      app, chosen, "route", "Route a topology file offline, as the plugin would", run_route);
  command
      .add_option("FABRIC", arguments.source.input,
                  "From ibnetdiscover or iblinkinfo, or opensm-subnet.lst; - for standard input")
      ->type_name("")
      ->required();
  add_routing_options(command, arguments);
  command.add_option("--out", arguments.out, "Write tables for ibdmchk and opensm -R file")
      ->type_name("DIR");
  command.add_option("--fail", arguments.failures, "Show the repair after a node or a cable fails")
      ->type_name("NODE[:PORT]")
      ->allow_extra_args(false);
  command.add_option("--drain", arguments.drain, "Show what this drain file would do")
      ->type_name("FILE");
  command.get_option("--grow")->excludes("--fail", "--drain");
  auto* weakest =
      command.add_flag("--weakest", arguments.weakest, "Rank the cables whose loss hurts most");
  command.add_option("--top", arguments.top, fmt::format("How many (default: {})", arguments.top))
      ->check(CLI::Range(1, INT_MAX).description(""))
      ->type_name("N")
      ->needs(weakest);
  command.footer(route_examples);
}

void add_verify(CLI::App& app, Action& chosen) {
  auto [command, arguments] = add_command(
      app, chosen, "verify", "Look for lost routes and credit loops in any routing", run_verify);
  add_report_options(command, arguments, "With path-sl, a loop on SL 0 alone is no finding");
  command.add_option("--jobs", arguments.jobs, "Show what the tables give these jobs")
      ->type_name("FILE");
  command.add_option("--plan", arguments.plan, "List where the cabling differs from this one")
      ->type_name("FABRIC");
  add_source_options(command, arguments);
  command.footer(verify_examples);
}

void add_compare(CLI::App& app, Action& chosen) {
  auto [command, arguments] = add_command(
      app, chosen, "compare", "Show the tables in force beside those of osmlash", run_compare);
  add_routing_options(command, arguments);
  add_source_options(command, arguments);
  command.add_option("DIR2", arguments.second_folder, "A later folder, to show beside the first")
      ->type_name("")
      ->excludes("--tables", "--vls", "--grow");
  command.footer(compare_examples);
}

struct GenerateArguments {
  std::vector<std::string> words;
  bool json = false;
};

Exit run_generate(const GenerateArguments& arguments) {
  const Fabric fabric = generate_fabric(fmt::to_string(fmt::join(arguments.words, " ")));
  fmt::print("{}", arguments.json ? as_json(fabric) : format_topology(fabric));
  return Exit::Sound;
}

void add_generate(CLI::App& app, Action& chosen) {
  auto [command, arguments] = add_command(
      app, chosen, "generate", "Print a synthetic fabric as ibnetdiscover would", run_generate);
  command.add_option("SHAPE", arguments.words, "A shape, then any KEY=VALUE words")
      ->type_name("")
      ->required();
  command.footer(std::string(generator_help) + generate_examples);
}

struct LimitsArguments {
  bool json = false;
};

Exit run_limits(const LimitsArguments& arguments) {
  if (arguments.json) {
    fmt::print("{}", limits_as_json());
    return Exit::Sound;
  }
  std::size_t width = 0;
  for (const limits::Entry& limit : limits::all) width = std::max(width, limit.name.size());
  for (const limits::Entry& limit : limits::all) {
    fmt::print("{:{}} {:>11}  {}\n", limit.name, width, limit.value, limit.meaning);
  }
  return Exit::Sound;
}

}  // namespace

void add_fabric_commands(CLI::App& app, Action& chosen) {
  add_route(app, chosen);
  add_verify(app, chosen);
  add_compare(app, chosen);
  add_generate(app, chosen);
  add_command(app, chosen, "limits", "Print every limit and default", run_limits);
}

}  // namespace osmlash
