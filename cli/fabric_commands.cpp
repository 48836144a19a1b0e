#include "cli/command.h"

namespace osmlash {

void add_fabric_commands(CLI::App& /*app*/, Action& /*chosen*/) {}

}  // namespace osmlash
