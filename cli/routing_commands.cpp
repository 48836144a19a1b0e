#include "cli/routing_commands.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "base/files.h"
#include "base/progress.h"
#include "cli/report/json.h"
#include "cli/report/report.h"
#include "engine/update.h"
#include "fabric/io/topology.h"

namespace osmlash {
namespace {

std::unique_ptr<Plan> route(const Fabric& fabric, PlanRequest request, const JobsFile& jobs,
                            const Plan* previous = nullptr) {
  if (!jobs.jobs.empty()) request.jobs = Servers(fabric).place(jobs).jobs;
  const Progress progress(previous != nullptr ? "Repairing" : "Routing");
  return make_plan(fabric, request, previous);
}

// The plans before and after the failures. With none, there is no first.
std::pair<std::unique_ptr<Plan>, std::unique_ptr<Plan>> route_and_repair(
    const Fabric& fabric, std::span<const Failure> failures, const PlanRequest& request,
    const JobsFile& jobs) {
  auto intact = route(fabric, request, jobs);
  if (failures.empty()) return {nullptr, std::move(intact)};
  auto repaired = route(after_failures(intact->fabric, failures), request, jobs, intact.get());
  return {std::move(intact), std::move(repaired)};
}

std::string path_of(const std::string& argument) {
  return argument == "-" ? "/dev/stdin" : argument;
}

JobsFile read_jobs(const RoutingArguments& arguments, const Fabric& fabric) {
  if (!arguments.jobs) return {};
  const std::string path = path_of(*arguments.jobs);
  return Servers(fabric).read_jobs(read_file(path, limits::max_jobs_bytes), path);
}

std::string source_of(const RoutingArguments& arguments) {
  if (arguments.live) return "The live subnet";
  return arguments.input == "-" ? "Standard input" : arguments.input;
}

Fabric read_fabric(const RoutingArguments& arguments) {
  const NodeNameMap names(arguments.node_name_map);
  Fabric fabric = read_topology_file(path_of(arguments.input));
  names.rename_nodes(fabric);
  assign_missing_lids(fabric);
  return fabric;
}

RoutingDumps read_dumps(const std::string& folder) {
  const Progress progress("Reading the dumps");
  return read_routing_dumps(folder);
}

RoutingDumps read_tables_in_force(const RoutingArguments& arguments) {
  const NodeNameMap names(arguments.node_name_map);
  RoutingDumps dumps = arguments.live ? scan_subnet(arguments.scan) : read_dumps(arguments.input);
  names.rename_nodes(dumps.fabric);
  return dumps;
}

void write_page(const std::string& path, const Report& report) {
  const Progress progress("Drawing the page");
  std::ofstream file(path);
  if (file) file << as_page(report) << std::flush;
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

// The verdict goes out first, so that a file that cannot be written does not lose it.
Exit deliver(const Report& report, const RoutingArguments& arguments) {
  const bool in_colour = isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
  fmt::print("{}", arguments.json ? as_json(report) : as_text(report, in_colour));
  if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write the output");
  const Assessment& routing = report.routing;
  if (!arguments.out.empty()) {
    const Progress progress("Writing the tables");
    write_routing_dumps(arguments.out, routing.fabric, routing.graph, routing.tables);
  }
  if (!arguments.html.empty()) write_page(arguments.html, report);
  return routing.sound() ? Exit::Sound : Exit::Findings;
}

Change change_between(const Assessment& old, const Assessment& fresh) {
  return measure_change(old.graph, old.tables, fresh.graph, fresh.tables);
}

}  // namespace

Exit run_route(const RoutingArguments& arguments) {
  const Fabric fabric = read_fabric(arguments);
  std::vector<Failure> failures;
  failures.reserve(arguments.failures.size());
  for (const std::string& text : arguments.failures)
    failures.push_back(parse_failure(fabric, text));
  const JobsFile jobs = read_jobs(arguments, fabric);

  const auto [intact, last] = route_and_repair(fabric, failures, arguments.request, jobs);
  std::optional<Assessment> before;
  if (intact) before.emplace(*intact, thread_count(arguments.request));
  const Assessment routing(*last, thread_count(arguments.request));
  Report report("route", source_of(arguments), routing);
  if (before) {
    report.before = &*before;
    report.failures = failures;
    report.change = change_between(*before, routing);
  }
  if (arguments.jobs) {
    const auto usual = route_and_repair(fabric, failures, arguments.request, {}).second;
    report.jobs = measure_job_gains(jobs, *usual, *last, thread_count(arguments.request));
  }
  if (arguments.weakest) report.weakest = find_weakest(routing, arguments.request, arguments.top);
  return deliver(report, arguments);
}

Exit run_verify(const RoutingArguments& arguments) {
  const RoutingDumps dumps = read_tables_in_force(arguments);
  const Assessment routing(dumps, arguments.request.clients.value_or(Clients::AnySl),
                           thread_count(arguments.request));
  return deliver(Report("verify", source_of(arguments), routing), arguments);
}

Exit run_compare(const RoutingArguments& arguments) {
  const RoutingDumps dumps = read_tables_in_force(arguments);
  const JobsFile jobs = read_jobs(arguments, dumps.fabric);
  const Assessment routing(dumps, arguments.request.clients.value_or(Clients::AnySl),
                           thread_count(arguments.request));
  const auto made = route(dumps.fabric, arguments.request, jobs);
  const Assessment ours(*made, thread_count(arguments.request));
  Report report("compare", source_of(arguments), routing);
  report.ours = &ours;
  report.change = change_between(routing, ours);
  if (arguments.jobs) {
    report.jobs = measure_job_gains(jobs, dumps, *made, thread_count(arguments.request));
  }
  return deliver(report, arguments);
}

}  // namespace osmlash
