// For the benchmark: prints as JSON the seconds that some updates take, with proof and schedule.
// Usage: osmlash-time-updates FABRIC JOBS_ON_EVERY_HOST NEW_JOB
#include <fmt/core.h>

#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "engine/update.h"
#include "fabric/io/servers.h"
#include "fabric/io/topology.h"

namespace osmlash {
namespace {

PlanRequest with_jobs_of(const Fabric& fabric, const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  const Servers servers(fabric);
  return {.jobs = servers.place(servers.read_jobs(text.str(), path)).jobs};
}

nlohmann::json time_updates(Fabric fabric, const std::string& all, const std::string& one) {
  assign_missing_lids(fabric);
  nlohmann::json record;
  const auto timed = [&](const char* name, const PlanRequest& request, const Plan* previous) {
    const auto start = std::chrono::steady_clock::now();
    auto plan = make_plan(fabric, request, previous);
    record[name] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return plan;
  };
  const auto idle = timed("no_jobs", {}, nullptr);
  timed("all_jobs", with_jobs_of(fabric, all), nullptr);
  timed("new_job", with_jobs_of(fabric, one), idle.get());
  if (idle->graph.links.empty()) return record;

  const Link& link = idle->graph.links[static_cast<LinkId>(idle->graph.links.size() / 2)];
  fabric.disconnect({idle->graph.switches[link.from].node, link.from_port});
  const auto repaired = timed("one_cut", {}, idle.get());
  const auto rebalanced = update(RoutedFabric(fabric), {},
                                 {.previous = repaired.get(), .held = &repaired->tables.forwarding},
                                 [](const Plan&, const UpdateSchedule&) {});
  record["rebalance_batches"] = rebalanced->diagnostics.transition.batch_sizes.size();
  return record;
}

}  // namespace
}  // namespace osmlash

int main(int count, char** arguments) try {
  using namespace osmlash;
  const std::vector<std::string> words(arguments, arguments + count);
  fmt::print("{}\n",
             time_updates(read_topology_file(words.at(1)), words.at(2), words.at(3)).dump());
  return 0;
} catch (const std::exception& problem) {
  fmt::print(stderr, "{}\n", problem.what());
  return 2;
}
