#include "engine/describe.h"

#include <fmt/core.h>

#include <array>

namespace osmlash {
namespace {

std::string describe(Hazard hazard) {
  constexpr std::array causes{"the old tables can hold a credit loop", "none was found",
                              "SLs change, and live connections keep their old ones",
                              "a switch did not show its old entries",
                              "the checker refuted the one that was found"};
  return fmt::format(
      "there is no safe order for this update, since {}; a loop is possible until all tables are "
      "written",
      causes.at(raw(hazard)));
}

std::string entries(std::uint64_t count) {
  return fmt::format("{} {}", count, count == 1 ? "entry" : "entries");
}

}  // namespace

std::vector<std::string> describe(const Transition& transition) {
  const std::uint64_t writes = transition.changes.moved + transition.changes.added;
  if (transition.hazard) {
    return {fmt::format("at once: {}", entries(writes)), describe(*transition.hazard)};
  }
  if (transition.batch_sizes.empty()) {
    return {writes == 0 ? "no entry changes"
                        : fmt::format("in any order: {} that no switch had", entries(writes))};
  }
  std::vector<std::string> steps;
  if (transition.prunes_multicast)
    steps.emplace_back("multicast leaves the cables that its new tree lacks");
  for (std::size_t batch = 0; batch < transition.batch_sizes.size(); ++batch) {
    steps.push_back(fmt::format("batch {}: {}", batch + 1, entries(transition.batch_sizes[batch])));
  }
  if (transition.lanes_last) steps.emplace_back("SL2VL tables change to fewer VLs");
  if (transition.prunes_multicast) steps.emplace_back("multicast takes its new tree");
  steps.emplace_back(
      "proved: no mix of old and new entries has a credit loop or a forwarding loop");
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
  if (const auto hazard = plan.diagnostics.transition.hazard) warnings.push_back(describe(*hazard));
  if (const VlBudget budget(plan.graph, plan.request); budget.first != plan.request.first_vl) {
    warnings.push_back(
        fmt::format("lash_start_vl is {}, but the links between switches operate only {} VLs; "
                    "starting at VL {}",
                    plan.request.first_vl, budget.operated, budget.first));
  }
  if (plan.layer_count == 1 || plan.request.clients == Clients::PathSl) return warnings;
  warnings.emplace_back(
      "the default is now any-sl, but the stored path-sl routing stays until the next rebalance"
      ". Clients that do not ask for the path's SL, such as NCCL, UCX and Open MPI, are not "
      "protected from credit loops; osmlash.clients=any-sl protects them");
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
  std::ranges::move(describe(plan.fabric, plan.graph, plan.diagnostics.transition.refutation),
                    std::back_inserter(errors));
  if (plan.diagnostics.method == Method::EscapeTree) {
    errors.emplace_back("all routes follow one spanning tree, which is safe but slow");
  }
  return errors;
}

}  // namespace osmlash
