#include "cli/routing_commands.h"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "analysis/takeover.h"
#include "base/files.h"
#include "base/progress.h"
#include "cli/report/json.h"
#include "cli/report/report.h"
#include "engine/update.h"

namespace osmlash {
namespace {

PlanRequest with_jobs(PlanRequest request, const JobsFile& jobs, const Fabric& fabric) {
  if (!jobs.jobs.empty()) request.jobs = Servers(fabric).place(jobs).jobs;
  return request;
}

std::unique_ptr<Plan> route(const Fabric& fabric, const PlanRequest& request, const JobsFile& jobs,
                            const Plan* previous = nullptr) {
  const Progress progress(previous != nullptr ? "Repairing" : "Routing");
  return make_plan(fabric, with_jobs(request, jobs, fabric), previous);
}

// What --fail and --drain leave of a fabric.
struct Outage {
  Fabric fabric;
  PlanRequest request;
  std::vector<Failure> failures = {};
  std::optional<std::vector<Drain>> drains = {};
};

std::optional<Outage> read_outage(const RoutingArguments& arguments, const Fabric& intact) {
  if (arguments.failures.empty() && !arguments.drain) return std::nullopt;
  Outage outage{{}, arguments.request};
  for (const std::string& text : arguments.failures) {
    outage.failures.push_back(parse_failure(intact, text));
  }
  outage.fabric = after_failures(intact, outage.failures);
  if (arguments.drain) {
    const std::string path = path_of(*arguments.drain);
    const auto entries = parse_drain_file(read_file(path, limits::max_drain_bytes), path);
    const Guid unknown_manager{};
    outage.drains = judge_drains(outage.fabric, intact, entries, unknown_manager);
    outage.request.avoided = cables_to_avoid(outage.fabric, *outage.drains, {});
  }
  return outage;
}

// The plans before and after the outage. With none, there is no first.
std::pair<std::unique_ptr<Plan>, std::unique_ptr<Plan>> route_and_repair(
    const Fabric& fabric, const std::optional<Outage>& outage, const PlanRequest& request,
    const JobsFile& jobs) {
  auto intact = route(fabric, request, jobs);
  if (!outage) return {nullptr, std::move(intact)};
  auto repaired = route(outage->fabric, outage->request, jobs, intact.get());
  return {std::move(intact), std::move(repaired)};
}

JobsFile read_jobs(const RoutingArguments& arguments, const Fabric& fabric) {
  if (!arguments.jobs) return {};
  const std::string path = path_of(*arguments.jobs);
  return Servers(fabric).read_jobs(read_file(path, limits::max_jobs_bytes), path);
}

void write_page(const std::string& path, const Report& report) {
  const Progress progress("Drawing the page");
  std::ofstream file(path);
  if (file) file << as_page(report) << std::flush;
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

// The verdict goes out first, so that a file that cannot be written does not lose it.
Exit deliver(const Report& report, const RoutingArguments& arguments) {
  fmt::print("{}", arguments.json ? as_json(report) : as_text(report, wants_colour()));
  if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write the output");
  const Assessment& routing = report.routing;
  if (!arguments.out.empty()) {
    const Progress progress("Writing the tables");
    write_routing_dumps(arguments.out, routing.fabric, routing.graph, routing.tables);
  }
  if (!arguments.html.empty()) write_page(arguments.html, report);
  return report.sound() ? Exit::Sound : Exit::Findings;
}

Change change_between(const Assessment& old, const Assessment& fresh) {
  return measure_change(old.graph, old.tables, fresh.graph, fresh.tables);
}

Assessment assess(const RoutingDumps& dumps, const PlanRequest& request) {
  return {dumps, request.clients.value_or(Clients::AnySl), thread_count(request)};
}

Exit compare_dumps(const RoutingArguments& arguments) {
  Source second = arguments.source;
  second.input = arguments.second_folder;
  const RoutingDumps old_dumps = arguments.source.read_tables();
  const RoutingDumps new_dumps = second.read_tables();
  const Assessment before = assess(old_dumps, arguments.request);
  const Assessment routing = assess(new_dumps, arguments.request);
  Report report("compare", second.name(), routing);
  report.before = &before;
  report.before_source = arguments.source.name();
  report.change = change_between(before, routing);
  return deliver(report, arguments);
}

}  // namespace

Exit run_route(const RoutingArguments& arguments) {
  const Fabric fabric = arguments.source.read_fabric();
  const std::optional<Outage> outage = read_outage(arguments, fabric);
  const JobsFile jobs = read_jobs(arguments, fabric);

  const auto [intact, last] = route_and_repair(fabric, outage, arguments.request, jobs);
  std::optional<Assessment> before;
  if (intact) before.emplace(*intact, thread_count(arguments.request));
  const Assessment routing(*last, thread_count(arguments.request));
  Report report("route", arguments.source.name(), routing);
  if (before && outage) {
    report.before = &*before;
    report.failures = outage->failures;
    report.drains = outage->drains;
    report.change = change_between(*before, routing);
  }
  if (arguments.jobs) {
    const auto usual = route_and_repair(fabric, outage, arguments.request, {}).second;
    report.jobs = measure_job_gains(jobs, *usual, *last, thread_count(arguments.request));
  }
  if (arguments.weakest) {
    report.weakest =
        find_weakest(routing, outage ? outage->request : arguments.request, arguments.top);
  }
  return deliver(report, arguments);
}

Exit run_verify(const RoutingArguments& arguments) {
  const RoutingDumps dumps = arguments.source.read_tables();
  const Assessment routing = assess(dumps, arguments.request);
  return deliver(Report("verify", arguments.source.name(), routing), arguments);
}

Exit run_compare(const RoutingArguments& arguments) {
  if (!arguments.second_folder.empty()) return compare_dumps(arguments);
  const RoutingDumps dumps = arguments.source.read_tables();
  const JobsFile jobs = read_jobs(arguments, dumps.fabric);
  const Assessment routing = assess(dumps, arguments.request);
  const auto [made, adopts] = take_over(dumps, with_jobs(arguments.request, jobs, dumps.fabric));
  const Assessment ours(*made, thread_count(arguments.request));
  Report report("compare", arguments.source.name(), routing);
  report.ours = &ours;
  report.adopts_tables = adopts;
  report.change = change_between(routing, ours);
  if (arguments.jobs) {
    report.jobs = measure_job_gains(jobs, dumps, *made, thread_count(arguments.request));
  }
  return deliver(report, arguments);
}

}  // namespace osmlash
