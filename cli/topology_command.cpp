// osmlash topology: the fabric as Slurm's topology.conf.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "base/limits.h"
#include "cli/command.h"
#include "cli/sources.h"
#include "fabric/io/hostlist.h"
#include "fabric/io/slurm_topology.h"

namespace osmlash {
namespace {

constexpr const char* topology_examples = R"x(Examples:
  sudo osmlash topology --live --nodes "$(sinfo -aho %N)" > topology.conf
  osmlash topology fabric.topo
  osmlash topology /var/tmp/ibdiagnet2

A server that is switched off is not in the fabric, so run it while all are up.
Exit code: 0 printed, 2 misuse, unreadable input or no server to list.)x";

struct TopologyArguments {
  Source source;
  std::optional<std::string> nodes;
};

std::vector<std::string> expand_slurm_nodes(std::string list) {
  std::ranges::replace(list, '\n', ',');
  try {
    return expand_hostlist(list, limits::max_job_members);
  } catch (const std::logic_error& problem) {
    throw std::invalid_argument(fmt::format("--nodes: {}", problem.what()));
  }
}

Exit run_topology(const TopologyArguments& arguments) {
  std::optional<std::vector<std::string>> nodes;
  if (arguments.nodes) nodes = expand_slurm_nodes(*arguments.nodes);
  const Fabric fabric = arguments.source.read_fabric();
  const SlurmTopology topology = slurm_topology(fabric, SwitchGraph(fabric), nodes);
  for (const std::string& warning : topology.warnings) {
    fmt::print(stderr, "osmlash: warning: {}\n", warning);
  }
  fmt::print("{}", topology.text);
  return Exit::Sound;
}

}  // namespace

void add_topology_command(CLI::App& app, Action& chosen) {
  const auto arguments = std::make_shared<TopologyArguments>();
  CLI::App& command = *app.add_subcommand("topology", "Print Slurm's topology.conf");
  auto* input = command
                    .add_option("FABRIC", arguments->source.input,
                                "A topology file, or a folder of OpenSM or ibdiagnet; - is stdin")
                    ->type_name("");
  command.add_option("--nodes", arguments->nodes, "List only these servers, spelt like this")
      ->type_name("HOSTLIST");
  add_live_options(command, *input, arguments->source);
  add_name_map_option(command, arguments->source);
  command.footer(topology_examples);
  command.callback([&chosen, arguments, input] {
    if (input->empty() && !arguments->source.live) throw CLI::RequiredError("FABRIC or --live");
    chosen = [arguments] { return run_topology(*arguments); };
  });
}

}  // namespace osmlash
