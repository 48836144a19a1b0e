// For the benchmark: prints as JSON lists the seconds of some updates, with proof and schedule.
// Usage: osmlash-time-updates FABRIC JOBS_ON_EVERY_HOST NEW_JOB
#include <fmt/core.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "engine/update.h"
#include "fabric/io/topology.h"
#include "jobs_of_file.h"

namespace osmlash {
namespace {

std::size_t batches_of_rebalance(const Plan& plan) {
  const auto in_force = [&](const Plan&) { return TablesInForce{plan.tables}; };
  return scheduled_plan(plan, {}, {.previous = &plan, .in_force = &plan.tables.forwarding},
                        in_force)
      .plan->diagnostics.transition.batch_sizes.size();
}

nlohmann::json time_updates(Fabric whole, const std::string& all, const std::string& one) {
  assign_missing_lids(whole);
  nlohmann::json record;
  const auto timed = [&](const char* name, const Fabric& fabric, const PlanRequest& request,
                         const Plan* previous) {
    const auto start = std::chrono::steady_clock::now();
    auto plan = make_plan(fabric, request, previous);
    record[name].push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    return plan;
  };
  const auto idle = timed("no_jobs", whole, {}, nullptr);
  timed("all_jobs", whole, {.jobs = jobs_of_file(whole, all)}, nullptr);
  timed("new_job", whole, {.jobs = jobs_of_file(whole, one)}, idle.get());

  idle->baseline->loads(thread_count({}));  // as the plugin does after each sweep
  constexpr std::size_t cuts = 25;
  const SwitchGraph& graph = idle->graph;
  for (std::size_t i = 0; i < cuts && !graph.links.empty(); ++i) {
    const Link& link =
        graph.links[static_cast<LinkId>(graph.links.size() * (2 * i + 1) / cuts / 2)];
    Fabric cut = whole;
    cut.disconnect({graph.switches[link.from].node, link.from_port});
    const auto repaired = timed("one_cut", cut, {}, idle.get());
    record["moved_by_cut"].push_back(repaired->diagnostics.transition.changes.moved);
    if (i == cuts / 2) record["rebalance_batches"].push_back(batches_of_rebalance(*repaired));
  }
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
