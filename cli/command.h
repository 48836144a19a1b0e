// What the subcommands of `osmlash` share.
#pragma once

#include <functional>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace osmlash {

enum class Exit { Sound = 0, Findings = 1, Misuse = 2 };

// A subcommand's callback stores its work here; main runs it once the whole line has parsed. What
// it throws is printed as "osmlash: MESSAGE", with exit code 2.
using Action = std::function<Exit()>;

void add_fabric_commands(CLI::App& app, Action& chosen);
void add_path_command(CLI::App& app, Action& chosen);
void add_topology_command(CLI::App& app, Action& chosen);
void add_partition_commands(CLI::App& app, Action& chosen);
void add_operating_commands(CLI::App& app, Action& chosen);
void add_host_commands(CLI::App& app, Action& chosen);

}  // namespace osmlash
