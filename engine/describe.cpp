#include "engine/describe.h"

#include <fmt/core.h>

#include <array>

namespace osmlash {
namespace {

std::string entries(std::uint64_t count) {
  return fmt::format("{} {}", count, count == 1 ? "entry" : "entries");
}

struct StepSummary {
  Transition& transition;

  std::string batch_of(std::size_t size) const {
    transition.batch_sizes.push_back(size);
    return fmt::format("batch {}: {}", transition.batch_sizes.size(), entries(size));
  }
  std::string operator()(const WriteEntries& step) const { return batch_of(step.batch.size()); }
  std::string operator()(const WriteTables&) const {
    return batch_of(transition.changes.moved + transition.changes.added);
  }
  std::string operator()(const WriteSl2Vl&) const { return "SL2VL tables"; }
  std::string operator()(const WriteMulticast&) const { return "multicast tables"; }
  std::string operator()(const ActivateCables&) const { return "new cables become active"; }
  std::string operator()(const AnnounceSls&) const { return "PathRecords give the new SLs"; }
};

}  // namespace

Transition summarise(const ProvedSchedule& schedule) {
  Transition transition{.changes = schedule.changes,
                        .withdrawn_lids = schedule.withdrawn.size(),
                        .breaks_old_loops = schedule.breaks_old_loops,
                        .changes_sls = schedule.outdates_connections};
  // Beside tables that can loop, a refuted schedule is no sign of a fault in ours.
  if (!schedule.breaks_old_loops) transition.refutations = schedule.refutations;
  for (const Step& step : schedule.steps)
    transition.steps.push_back(std::visit(StepSummary{transition}, step));
  return transition;
}

std::vector<std::string> hazards_of(const Transition& transition) {
  std::vector<std::string> hazards;
  if (transition.breaks_old_loops)
    hazards.emplace_back("the old tables can hold a credit loop, which the first steps break");
  if (transition.withdrawn_lids > 0) {
    hazards.push_back(
        fmt::format("{} LIDs must lose their routes for a moment", transition.withdrawn_lids));
  }
  if (transition.changes_sls)
    hazards.emplace_back("SLs change, and live connections keep their old ones");
  return hazards;
}

std::vector<std::string> describe(const Transition& transition) {
  if (transition.batch_sizes.empty()) return {"no entry changes"};
  std::vector<std::string> steps = transition.steps;
  std::string& last = steps.emplace_back(
      "proved: no mix of old and new entries adds a credit loop or a forwarding loop");
  for (const std::string& hazard : hazards_of(transition)) last += "; " + hazard;
  return steps;
}

std::string describe(NotAdoptable::Reason reason) {
  constexpr std::array causes{"they lack routes between many hosts", "they can hold a credit loop",
                              "no multicast tree is safe beside them",
                              "osmlash.clients asks for shorter paths"};
  return fmt::format("the tables that the switches hold are replaced, since {}",
                     causes.at(raw(reason)));
}

std::vector<std::string> warnings_of(const Plan& plan) {
  std::vector<std::string> warnings = plan.lanes.warnings();
  if (const VlBudget budget(plan.graph, plan.request); budget.first != plan.request.first_vl) {
    warnings.push_back(
        fmt::format("lash_start_vl is {}, but the links between switches operate only {} VLs; "
                    "starting at VL {}",
                    plan.request.first_vl, budget.operated, budget.first));
  }
  if (plan.layer_count > 1 && plan.request.clients != Clients::PathSl) {
    warnings.emplace_back(
        "the path-sl routing in force does not protect clients that do not ask for the path's SL, "
        "such as NCCL, UCX and Open MPI");
  }
  return warnings;
}

std::vector<std::string> describe(const RoutedFabric& routed, const Rejection& rejection) {
  const auto* verdict = std::get_if<Verdict>(&rejection);
  if (verdict == nullptr) return {"routing failed: " + std::get<std::string>(rejection)};
  std::vector<std::string> lines = describe(routed.fabric, routed.graph, *verdict);
  lines.emplace(lines.begin(), "the checker rejected a routing, which is not published:");
  return lines;
}

std::vector<std::string> errors_of(const Plan& plan) {
  std::vector<std::string> errors;
  for (const Rejection& rejection : plan.diagnostics.rejections) {
    std::ranges::move(describe(plan, rejection), std::back_inserter(errors));
  }
  std::ranges::copy(plan.diagnostics.transition.refutations, std::back_inserter(errors));
  if (plan.diagnostics.gave_up_jobs) errors.emplace_back("the jobs have their usual routes");
  if (plan.diagnostics.method == Method::EscapeTree) {
    errors.emplace_back("all routes follow one spanning tree, which is safe but slow");
  }
  return errors;
}

}  // namespace osmlash
