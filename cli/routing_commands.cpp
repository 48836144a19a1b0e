#include "cli/routing_commands.h"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "analysis/growth.h"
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
    Inventory inventory(intact);
    inventory.observe(RoutedFabric(outage.fabric));
    outage.drains = judge_drains(outage.fabric, inventory, {}, entries, unknown_manager);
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

// Judges and measures tables as the arguments ask.
struct Assessor {
  Assessment operator()(const RoutingDumps& dumps) const {
    return {dumps, arguments.request.clients.value_or(Clients::AnySl), threads(), workload({})};
  }
  Assessment operator()(const Plan& plan, std::span<const PortRef> idle_hosts = {}) const {
    return {plan, threads(), workload(idle_hosts)};
  }
  Workload workload(std::span<const PortRef> idle_hosts) const {
    return {arguments.jobs ? &jobs : nullptr, idle_hosts};
  }
  unsigned threads() const { return thread_count(arguments.request); }

  const RoutingArguments& arguments;
  const JobsFile& jobs;
};

// Another file, with the same names for its nodes.
Source source_beside(const RoutingArguments& arguments, const std::string& input) {
  Source source;
  source.input = input;
  source.node_name_map = arguments.source.node_name_map;
  return source;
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

void add_weakest(Report& report, const RoutingArguments& arguments, const PlanRequest& request) {
  if (arguments.weakest) report.weakest = find_weakest(report.routing, request, arguments.top);
}

Exit compare_dumps(const RoutingArguments& arguments) {
  Source second = arguments.source;
  second.input = arguments.second_folder;
  const RoutingDumps old_dumps = arguments.source.read_tables();
  const RoutingDumps new_dumps = second.read_tables();
  const JobsFile jobs = read_jobs(arguments, new_dumps.fabric);
  const Assessor assess{arguments, jobs};
  const Assessment before = assess(old_dumps);
  const Assessment routing = assess(new_dumps);
  Report report("compare", second.name(), routing);
  report.before = &before;
  report.before_source = arguments.source.name();
  report.change = change_between(before, routing);
  return deliver(report, arguments);
}

// What --grow makes of a fabric. The jobs may run on servers that are only planned.
struct Extension {
  Extension(const RoutingArguments& arguments, const Fabric& today)
      : source(source_beside(arguments, arguments.grow)),
        fabric(as_built(today, source.read_fabric())),
        jobs(read_jobs(arguments, fabric)) {}

  Source source;
  Fabric fabric;
  JobsFile jobs;
};

// `running` is the plan that the plugin would have when the new parts are plugged in.
Exit show_growth(std::string_view command, const RoutingArguments& arguments,
                 const Extension& extension, const Assessment& before, const Plan& running,
                 const std::optional<SwitchOver>& switch_over = {}) {
  const Assessor assess{arguments, extension.jobs};
  PlanRequest request = arguments.request;
  request.avoided = cables_as_built(running.fabric, running.request.avoided, extension.fabric);
  const auto grown = route(extension.fabric, request, extension.jobs, &running);
  const Assessment routing = assess(*grown);
  Report report(command, extension.source.name(), routing);
  report.before = &before;
  report.before_source = arguments.source.name();
  report.change = change_between(before, routing);
  report.switch_over = switch_over;
  const auto afresh = route(extension.fabric, arguments.request, extension.jobs);
  const Assessment rebalanced = assess(*afresh);
  report.rebalance = {change_between(routing, rebalanced), rebalanced.completion};
  add_weakest(report, arguments, arguments.request);
  return deliver(report, arguments);
}

Exit route_growth(const RoutingArguments& arguments, const Fabric& today) {
  const Extension extension(arguments, today);
  const auto running = route(today, arguments.request, extension.jobs);
  return show_growth("route", arguments, extension, Assessor{arguments, extension.jobs}(*running),
                     *running);
}

Exit compare_growth(const RoutingArguments& arguments, const RoutingDumps& today) {
  const Extension extension(arguments, today.fabric);
  const Takeover takeover =
      take_over(today, with_jobs(arguments.request, extension.jobs, today.fabric));
  return show_growth("compare", arguments, extension, Assessor{arguments, extension.jobs}(today),
                     *takeover.plan, takeover.switch_over);
}

}  // namespace

Exit run_route(const RoutingArguments& arguments) {
  const Fabric fabric = arguments.source.read_fabric();
  if (!arguments.grow.empty()) return route_growth(arguments, fabric);
  const std::optional<Outage> outage = read_outage(arguments, fabric);
  const JobsFile jobs = read_jobs(arguments, fabric);
  const Assessor assess{arguments, jobs};

  std::optional<MeasuredJobs> usual_jobs;
  if (arguments.jobs) {
    const auto usual = route_and_repair(fabric, outage, arguments.request, {}).second;
    const Progress progress("Measuring the jobs on the usual routes");
    usual_jobs =
        measure_jobs(jobs, usual->fabric, usual->graph, usual->tables.forwarding, assess.threads());
  }
  const auto [intact, last] = route_and_repair(fabric, outage, arguments.request, jobs);
  const Assessment routing = assess(*last);
  Report report("route", arguments.source.name(), routing);
  report.usual_jobs = std::move(usual_jobs);
  std::optional<Assessment> before;
  std::optional<Assessment> whole;
  if (outage) {
    report.lost_hosts = hosts_lost(fabric, outage->fabric);
    report.before = &before.emplace(assess(*intact, report.lost_hosts));
    if (arguments.json && !report.lost_hosts.empty())
      report.before_with_lost_hosts = &whole.emplace(assess(*intact));
    report.failures = outage->failures;
    report.drains = outage->drains;
    report.change = change_between(*before, routing);
  }
  add_weakest(report, arguments, outage ? outage->request : arguments.request);
  return deliver(report, arguments);
}

Exit run_verify(const RoutingArguments& arguments) {
  const RoutingDumps dumps = arguments.source.read_tables();
  const JobsFile jobs = read_jobs(arguments, dumps.fabric);
  std::optional<std::vector<CablingFinding>> differences;
  if (!arguments.plan.empty()) {
    differences =
        compare_with_plan(dumps.fabric, source_beside(arguments, arguments.plan).read_fabric());
  }
  const Assessment routing = Assessor{arguments, jobs}(dumps);
  Report report("verify", arguments.source.name(), routing);
  report.differences_from_plan = std::move(differences);
  return deliver(report, arguments);
}

Exit run_compare(const RoutingArguments& arguments) {
  if (!arguments.second_folder.empty()) return compare_dumps(arguments);
  const RoutingDumps dumps = arguments.source.read_tables();
  if (!arguments.grow.empty()) return compare_growth(arguments, dumps);
  const JobsFile jobs = read_jobs(arguments, dumps.fabric);
  const Assessor assess{arguments, jobs};
  const Assessment routing = assess(dumps);
  const Takeover takeover =
      take_over_and_rebalance(dumps, with_jobs(arguments.request, jobs, dumps.fabric));
  const Assessment ours = assess(*takeover.plan);
  Report report("compare", arguments.source.name(), routing);
  report.ours = &ours;
  report.switch_over = takeover.switch_over;
  report.change = change_between(routing, ours);
  return deliver(report, arguments);
}

}  // namespace osmlash
