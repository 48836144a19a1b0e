#include "engine/describe.h"

#include <fmt/core.h>

namespace osmlash {

std::vector<std::string> warnings_of(const Plan& plan) {
  std::vector<std::string> warnings = plan.lanes.warnings();
  if (const VlBudget budget(plan.graph, plan.request); budget.first != plan.request.first_vl) {
    warnings.push_back(
        fmt::format("lash_start_vl is {}, but the links between switches operate only {} VLs; "
                    "starting at VL {}",
                    plan.request.first_vl, budget.operated, budget.first));
  }
  if (plan.layer_count == 1 || plan.request.clients == Clients::PathSl) return warnings;
  warnings.push_back(
      (plan.request.clients
           ? fmt::format("any-sl would lengthen paths by over {:.0f}%, so routing uses path-sl",
                         (limits::any_sl_max_stretch - 1) * 100)
           : "the default is now any-sl, but the stored path-sl routing stays until the next "
             "rebalance") +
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
  if (plan.diagnostics.method == Method::EscapeTree) {
    errors.emplace_back("all routes follow one spanning tree, which is safe but slow");
  }
  return errors;
}

}  // namespace osmlash
