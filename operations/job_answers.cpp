#include "operations/job_answers.h"

#include <fmt/core.h>

#include <algorithm>

#include "diagnosis/diagnosis.h"
#include "fabric/io/hostlist.h"
#include "operations/inspection.h"

namespace osmlash {
namespace {

using IdleCable = Observations::IdleCable;

void add_cables_down(const Maintenance& maintenance, std::vector<IdleCable>& idle) {
  const Inventory& inventory = maintenance.state().inventory;
  const Fabric& known = inventory.known();
  for (const PortRef end : inventory.missing()) {
    const auto far = known.port(end).peer;
    if (end.port == PortNumber{0} || !far || part_at(known, end).is_at_host()) continue;
    const auto is_written_off = [&](PortRef part) { return touches(known, end, part); };
    const auto here = inventory.in_sight({end.node});
    const auto there = inventory.in_sight({far->node});
    if (!here || (there && end != inventory.cable_at(end)) ||
        std::ranges::any_of(inventory.released(), is_written_off))
      continue;
    idle.push_back({IdleCable::Why::Down, {here->node, end.port}, {}, known.nodes[far->node].name});
    if (there) idle.back().far = {there->node, far->port};
  }
}

IdleCable::Why why_avoided(const FabricCondition& condition, const Part& cable) {
  if (is_drained(condition, cable)) return IdleCable::Why::Drained;
  const auto includes_it = [&](const Part& idle) { return cable.touches(idle.near.place); };
  return std::ranges::any_of(condition.found_idle, includes_it) ? IdleCable::Why::FoundIdle
                                                                : IdleCable::Why::Held;
}

Observations observations_of(const Maintenance& maintenance, const Plan& plan) {
  const Inventory& inventory = maintenance.state().inventory;
  const FabricCondition& condition = maintenance.condition();
  Observations seen;
  for (const ErringCable& cable : *condition.erring) {
    if (const auto end = inventory.in_sight(cable.known))
      seen.erring.push_back({*end, cable.errors_per_second});
  }
  for (const auto& [place, ticks] : maintenance.counters().waiting) {
    const auto known = inventory.find(place.node, place.port);
    if (const auto port = known ? inventory.in_sight(*known) : std::nullopt)
      seen.waiting.push_back({*port, ticks});
  }
  std::set<Guid> whole;
  for (const Drain& drain : condition.drains) {
    if (drain.part && !drain.is_faulty() && !drain.part->is_cable())
      whole.insert(drain.part->near.place.node);
  }
  for (const Hold& hold : condition.holds) {
    if (!hold.is_needed && !hold.part.is_cable()) whole.insert(hold.part.near.place.node);
  }
  for (const Part& idle : condition.found_idle) {
    if (!idle.is_cable()) whole.insert(idle.near.place.node);
  }
  for (const PortRef end : plan.request.avoided) {
    seen.idle.push_back({why_avoided(condition, part_at(plan.fabric, end)), end});
    for (const NodeId node : {end.node, plan.fabric.port(end).peer.value_or(end).node}) {
      if (whole.contains(plan.fabric.nodes[node].guid)) seen.idle.back().whole = node;
    }
  }
  add_cables_down(maintenance, seen.idle);
  return seen;
}

OrderedJson cause_as_json(const Cause& cause, const Fabric& fabric, std::span<const Job> jobs) {
  OrderedJson json{{"kind", name_of(cause.kind)},
                   {"cost", cause.cost},
                   {"text", cause.what},
                   {"remedy", cause.remedy},
                   {"cables", OrderedJson::array()},
                   {"jobs", OrderedJson::array()}};
  for (const PortRef end : cause.cables) {
    if (json["cables"].size() < limits::max_examples)
      json["cables"].push_back(part_as_json(part_at(fabric, end)));
  }
  for (const std::size_t other : cause.jobs) json["jobs"].push_back(label_of(jobs[other]));
  return json;
}

OrderedJson job_as_json(const Job& job, const JobDiagnosis& found, const Fabric& fabric,
                        std::span<const Job> jobs) {
  OrderedJson json{{"id", label_of(job)},
                   {"verdict", found.verdict},
                   {"hostlist", compress_hostlist(job.servers)},
                   {"servers", job.servers.size()},
                   {"rails", job.rails.size()},
                   {"link_mbps", found.figures.mbps},
                   {"speed", found.speed},
                   {"patterns", OrderedJson::array()},
                   {"causes", OrderedJson::array()}};
  for (const Completion& one : found.figures.patterns)
    json["patterns"].push_back(
        {{"pattern", name_of(one.pattern)}, {"share", one.share}, {"ceiling", one.ceiling}});
  for (const Cause& cause : found.causes)
    json["causes"].push_back(cause_as_json(cause, fabric, jobs));
  return json;
}

std::vector<std::size_t> jobs_meant(std::span<const Job> jobs, const std::string& id) {
  std::vector<std::size_t> with_id;
  std::vector<std::size_t> on_server;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (id.empty() || jobs[job].id == id) with_id.push_back(job);
    if (std::ranges::count(jobs[job].servers, id) > 0) on_server.push_back(job);
  }
  return with_id.empty() ? on_server : with_id;
}

}  // namespace

OrderedJson explain_jobs(Controller controller, const std::string& id) {
  const Maintenance& maintenance = controller.maintenance();
  const Situation now = controller.situation();
  const Plan& plan = *now.plan;
  std::vector<Job> jobs = now.jobs->jobs;
  jobs.insert(jobs.end(), now.jobs->unconnected.begin(), now.jobs->unconnected.end());
  OrderedJson answer{{"jobs", OrderedJson::array()},
                     {"counters", name_of(now.metering)},
                     {"jobs_file", controller.jobs().file()},
                     {"jobs_file_problem", controller.jobs().problem()}};
  std::vector<std::size_t> meant = jobs_meant(jobs, id);
  if (meant.empty()) return answer;
  std::vector<JobDiagnosis> found =
      diagnose(plan.fabric, plan.graph, plan.tables.forwarding, jobs,
               observations_of(maintenance, plan), thread_count(plan.request));
  for (const std::size_t job : meant) {
    if (jobs[job].servers.size() > 1 || !jobs[job].storage.empty()) continue;
    found[job] = {
        fmt::format("Nothing in the fabric slows {}: it runs on one server.", title_of(jobs[job])),
        {},
        1,
        {}};
  }
  std::ranges::stable_sort(meant, {}, [&](std::size_t job) { return found[job].speed; });
  for (const std::size_t job : meant)
    answer["jobs"].push_back(job_as_json(jobs[job], found[job], plan.fabric, jobs));
  return answer;
}

}  // namespace osmlash
