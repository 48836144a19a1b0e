#include "operations/inspection.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "diagnosis/diagnosis.h"
#include "fabric/io/topology.h"

namespace osmlash {
namespace {

// A server that was never in the fabric may simply have no adapter.
std::vector<Inspection::DeadRail> dead_rails_in(const Situation& now) {
  std::optional<Servers> known;
  std::vector<Inspection::DeadRail> rails;
  const auto judge = [&](const Job& job) {
    if (job.servers.size() < 2 && job.storage.empty()) return;
    const auto note = [&](std::size_t rank, const std::string& what) {
      rails.push_back({label_of(job),
                       fmt::format("{}: {} has lost {}", title_of(job), job.servers[rank], what)});
    };
    for (std::size_t rank = 0; rank < job.servers.size(); ++rank) {
      if (!job.has_no_adapter(rank)) continue;
      if (!known) known.emplace(*now.known);
      const std::vector<const Server*> found = known->find(job.servers[rank]);
      if (found.size() == 1) return note(rank, "its last adapter");
    }
    if (job.dead.empty()) return;
    const DeadAdapter& dead = job.dead.front();
    note(dead.server, fmt::format("its adapter {}on rail {}",
                                  dead.name.empty() ? "" : dead.name + " ", dead.rail + 1));
  };
  std::ranges::for_each(now.jobs->jobs, judge);
  std::ranges::for_each(now.jobs->unconnected, judge);
  return rails;
}

// Cables that are merely missing show as down, if they were ever there.
bool is_miswiring(const CablingFinding& finding) {
  using enum CablingFinding::Kind;
  return !finding.is_harmless && finding.kind != FewerUplinks && finding.kind != UnevenUplinks;
}

}  // namespace

std::string label_of(const Job& job) {
  return job.id.empty() && !job.servers.empty() ? job.servers.front() : job.id;
}

void Inspector::set_cabling_plan(const WatchedFile::Content& file) {
  has_new_plan_ = true;
  cabling_plan_.reset();
  inspection_.plan_problem = file.problem;
  if (file.path.empty() || !file.problem.empty()) return;
  try {
    cabling_plan_ = parse_topology(file.text, file.path.string());
  } catch (const std::runtime_error& problem) {
    inspection_.plan_problem = problem.what();
  }
}

std::optional<Inspection> Inspector::inspect(const Situation& now) {
  const bool has_new_plan = std::exchange(has_new_plan_, false);
  if (now == last_ && !has_new_plan) return std::nullopt;
  if (now.plan != last_.plan || now.jobs != last_.jobs) crossings_.reset();
  const Situation last = std::exchange(last_, now);
  if (!now.plan) return Inspection{};
  if (has_new_plan || !last.plan || last.plan->shared_fabric() != now.plan->shared_fabric())
    list_cabling(*now.plan);
  if (now.jobs != last.jobs) inspection_.dead_rails = dead_rails_in(now);
  inspection_.job_count = now.jobs->jobs.size() + now.jobs->unconnected.size();
  inspection_.metering = now.metering;
  list_erring(now);
  return inspection_;
}

void Inspector::list_erring(const Situation& now) {
  const Plan& plan = *now.plan;
  inspection_.erring_count = now.erring->size();
  inspection_.erring.clear();
  for (const ErringCable& cable : *now.erring) {
    if (inspection_.erring.size() == limits::max_listed_parts) return;
    if (!crossings_)
      crossings_.emplace(plan.fabric, plan.graph, plan.tables.forwarding, now.jobs->jobs);
    Inspection::Erring& listed = inspection_.erring.emplace_back(
        Inspection::Erring{cable.part, cable.errors_per_second, {}});
    if (const auto end = switch_port_of(plan.graph, cable.part)) {
      for (const std::size_t job : crossings_->jobs_across(*end))
        listed.jobs.push_back(label_of(now.jobs->jobs[job]));
    }
  }
}

// With a plan, what it foresees needs no attention, however odd.
void Inspector::list_cabling(const Plan& plan) {
  inspection_.cabling.clear();
  const auto add = [&](CablingFinding& finding, bool needs_attention) {
    std::vector<Part::End> ends;
    for (const PortRef port : finding.ports) ends.push_back(part_at(plan.fabric, port).near);
    inspection_.cabling.push_back({std::move(finding), std::move(ends), needs_attention});
  };
  if (cabling_plan_) {
    for (CablingFinding& finding : compare_with_plan(plan.fabric, *cabling_plan_))
      add(finding, !finding.is_harmless);
  }
  for (CablingFinding& finding : check_cabling(plan.fabric, plan.graph))
    add(finding, !cabling_plan_ && is_miswiring(finding));
  std::ranges::stable_sort(inspection_.cabling, std::greater{},
                           &Inspection::Miscabling::needs_attention);
}

}  // namespace osmlash
