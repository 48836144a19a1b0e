#include "cli/command.h"

namespace osmlash {

void add_partition_commands(CLI::App& /*app*/, Action& /*chosen*/) {}

}  // namespace osmlash
