#include "plugin/routing/plan_log.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/describe.h"
#include "routing/repair/matching.h"

namespace osmlash {

void log_plan(const Daemon& daemon, const Plan& plan, const Plan* previous) {
  for (const std::string& error : errors_of(plan)) daemon.error(error);
  const auto said = previous != nullptr ? warnings_of(*previous) : std::vector<std::string>{};
  for (const std::string& warning : warnings_of(plan)) {
    if (std::ranges::count(said, warning) == 0) daemon.warn(warning);
  }
  const std::uint64_t moved = plan.diagnostics.changes.moved;
  const bool kept =
      moved == 0 && previous != nullptr && Matching(plan.graph, previous->graph).same_cabling();
  const char* verb = !plan.repaired() ? "routed" : kept ? "kept" : "repaired";
  daemon.info(fmt::format("{} {} switches and {} hosts on {} VLs, {} SLs ({}) in {:.3f} s{}", verb,
                          plan.graph.switches.size(), plan.graph.host_count, plan.vl_count,
                          plan.layer_count, name_of(plan.protects()), plan.diagnostics.seconds,
                          moved > 0 ? fmt::format(", moving {} entries", moved) : ""));
  if (plan.diagnostics.rebalance_advised &&
      !(previous != nullptr && previous->diagnostics.rebalance_advised)) {
    daemon.warn(fmt::format(
        "much has changed since the last full routing, and a rebalance is worth it; it moves most "
        "routes{}. To ask for one, create {} and send opensm SIGHUP",
        plan.layer_count > 1 ? " and changes SLs" : "",
        daemon.cache_file("osmlash-rebalance").string()));
  }
}

}  // namespace osmlash
