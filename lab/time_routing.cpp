// For the benchmark: routes and checks a generated fabric, and prints the forwarding entries and
// the seconds. Usage: osmlash-time-routing SHAPE THREADS vector|scalar
#include <fmt/core.h>
#include <hwy/targets.h>

#include "engine/update.h"
#include "fabric/generate/generate.h"

int main(int count, char** arguments) try {
  using namespace osmlash;
  const std::vector<std::string> words(arguments, arguments + count);
  if (words.at(3) == "scalar") hwy::DisableTargets(~(HWY_SCALAR | HWY_EMU128));
  const auto plan = make_plan(generate_fabric(words.at(1)),
                              {.threads = static_cast<unsigned>(std::stoul(words.at(2)))});
  fmt::print("{} {}\n", plan->graph.switches.size() * plan->graph.lid_count(),
             plan->diagnostics.seconds);
  return 0;
} catch (const std::exception& problem) {
  fmt::print(stderr, "{}\n", problem.what());
  return 2;
}
