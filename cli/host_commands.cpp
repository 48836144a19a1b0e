#include "cli/command.h"

namespace osmlash {

void add_host_commands(CLI::App& /*app*/, Action& /*chosen*/) {}

}  // namespace osmlash
