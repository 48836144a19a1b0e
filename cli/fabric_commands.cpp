#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/command.h"
#include "fabric/generate.h"
#include "fabric/topology.h"

namespace osmlash {

void add_fabric_commands(CLI::App& app, Action& chosen) {
  const auto words = std::make_shared<std::vector<std::string>>();
  CLI::App* command = app.add_subcommand("generate", "Print a synthetic fabric");
  command->add_option("shape", *words, "SHAPE [KEY=VALUE...]")->required();
  command->footer(std::string(generator_help));
  command->callback([&chosen, words] {
    chosen = [words] {
      fmt::print("{}", format_topology(generate_fabric(fmt::to_string(fmt::join(*words, " ")))));
      return Exit::Sound;
    };
  });
}

}  // namespace osmlash
