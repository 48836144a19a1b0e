#include "plugin/routing/plan_log.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/describe.h"
#include "engine/update.h"
#include "fabric/host_order.h"
#include "verify/bandwidth.h"

namespace osmlash {

void log_plan(const Daemon& daemon, const Plan& plan, const Plan* previous) {
  for (const std::string& error : errors_of(plan)) daemon.error(error);
  const auto said = previous != nullptr ? warnings_of(*previous) : std::vector<std::string>{};
  for (const std::string& warning : warnings_of(plan)) {
    if (std::ranges::count(said, warning) == 0) daemon.warn(warning);
  }
  const Diagnostics& diagnostics = plan.diagnostics;
  if (diagnostics.not_adopted && !plan.repaired()) daemon.info(describe(*diagnostics.not_adopted));
  if (diagnostics.method == Method::Adopt)
    daemon.info("keeping the routes that the switches hold, which the checker has proved");
  if (diagnostics.outgrew_baseline)
    daemon.info("much of the fabric is new, so it is routed afresh");
  const std::uint64_t moved = diagnostics.transition.changes.moved;
  const bool kept =
      moved == 0 && (previous == nullptr ? diagnostics.transition.changes.kept > 0
                                         : Matching(plan.graph, previous->graph).same_cabling());
  const char* verb = !plan.repaired() ? "routed" : kept ? "kept" : "repaired";
  const std::size_t batches = diagnostics.transition.batch_sizes.size();
  daemon.info(fmt::format("{} {} switches and {} hosts on {} VLs, {} SLs ({}) in {:.3f} s{}{}",
                          verb, plan.graph.switches.size(), plan.graph.host_count,
                          plan.vls_in_use(), diagnostics.sls_in_use, name_of(plan.protects()),
                          diagnostics.seconds,
                          moved > 0 ? fmt::format(", moving {} entries", moved) : "",
                          batches > 1 ? fmt::format(" in {} batches", batches) : ""));
  if (plan.diagnostics.rebalance_advised &&
      !(previous != nullptr && previous->diagnostics.rebalance_advised)) {
    daemon.warn(fmt::format(
        "much has changed since the last full routing, and a rebalance is worth it; it moves most "
        "routes{}. osmlash rebalance asks for one",
        plan.layer_count > 1 ? " and changes SLs" : ""));
  }
}

void log_gain_of_rebalance(const Daemon& daemon, const Plan& plan) {
  const auto fresh = make_plan(plan.fabric, plan.request);
  const Ranks ranks = hosts_by_name(plan.fabric, plan.graph);
  const auto estimate = [&](const Plan& of) {
    return estimate_bandwidth(plan.graph, of.tables.forwarding, ranks, thread_count(plan.request));
  };
  const BandwidthEstimate now = estimate(plan);
  const BandwidthEstimate then = estimate(*fresh);
  daemon.info(
      fmt::format("a rebalance would move {} entries, and take the share of a link that a flow "
                  "gets from {:.2f} to {:.2f} "
                  "in an all-to-all, and from {:.2f} to {:.2f} between random pairs; osmlash "
                  "rebalance asks for one",
                  count_changes(plan.tables.forwarding, fresh->tables.forwarding).moved, now.shift,
                  then.shift, now.pairings, then.pairings));
}

}  // namespace osmlash
