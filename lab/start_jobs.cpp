// For the benchmark: starts jobs one after another, and prints each pattern's figure as JSON.
// Usage: osmlash-start-jobs FABRIC JOBS
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "engine/update.h"
#include "fabric/io/topology.h"
#include "jobs_of_file.h"
#include "verify/completion.h"

int main(int count, char** arguments) try {
  using namespace osmlash;
  const std::vector<std::string> words(arguments, arguments + count);
  Fabric fabric = read_topology_file(words.at(1));
  assign_missing_lids(fabric);
  PlanRequest request;
  auto plan = make_plan(fabric, request);
  for (const Job& job : jobs_of_file(fabric, words.at(2))) {
    request.jobs.push_back(job);
    plan = make_plan(fabric, request, plan.get());
  }
  const Completions figures = measure_completion(plan->graph, plan->tables.forwarding,
                                                 demand_of(fabric, plan->graph, request.jobs));
  nlohmann::json shares;
  for (const Completion& one : figures.overall.patterns) {
    shares[std::string(name_of(one.pattern))] = one.share;
  }
  fmt::print("{}\n", shares.dump());
  return 0;
} catch (const std::exception& problem) {
  fmt::print(stderr, "{}\n", problem.what());
  return 2;
}
