#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>

#include "base/spelling.h"
#include "base/text.h"
#include "cli/command.h"

namespace osmlash {
namespace {

constexpr const char* examples = R"(Examples:
  sudo osmlash verify --live             Can the tables in force deadlock?
  sudo osmlash compare --live            What would osmlash change?
  osmlash route fabric.topo --weakest    Which cables matter most?
  osmlash check-partitions partitions.conf

`osmlash SUBCOMMAND --help` says more.)";

void refuse_unknown_command(const CLI::App& app, std::string_view typed) {
  std::vector<std::string_view> names;
  for (const CLI::App* command : app.get_subcommands({})) names.emplace_back(command->get_name());
  if (typed.starts_with('-') || std::ranges::count(names, typed) > 0) return;
  std::string_view nearest = nearest_word(typed, names);
  for (const std::string_view name : names) {
    const bool is_part = typed.size() > 2 && name.find(typed) != std::string_view::npos;
    if (nearest.empty() && is_part) nearest = name;
  }
  throw std::invalid_argument(fmt::format(
      "there is no command '{}'; {}", typed,
      nearest.empty() ? "osmlash --help lists them" : fmt::format("did you mean '{}'?", nearest)));
}

Exit run(int argc, char** argv) {
  CLI::App app("Routes, checks and configures InfiniBand subnets beside OpenSM.", "osmlash");
  app.set_version_flag("--version", "osmlash " OSMLASH_VERSION);
  app.require_subcommand(1);
  Action chosen;
  add_fabric_commands(app, chosen);
  add_operating_commands(app, chosen);
  add_path_command(app, chosen);
  add_topology_command(app, chosen);
  add_partition_commands(app, chosen);
  add_host_commands(app, chosen);
  app.footer(examples);  // only now, or the subcommands would inherit it
  if (argc > 1) refuse_unknown_command(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& outcome) {
    return app.exit(outcome) == 0 ? Exit::Sound : Exit::Misuse;
  }
  const Exit exit = chosen();
  if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write the output");
  return exit;
}

}  // namespace
}  // namespace osmlash

int main(int argc, char** argv) {
  try {
    return static_cast<int>(osmlash::run(argc, argv));
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "osmlash: %s\n", osmlash::printable(problem.what()).c_str());
    return static_cast<int>(osmlash::Exit::Misuse);
  }
}
