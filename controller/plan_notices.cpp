#include "controller/plan_notices.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/describe.h"

namespace osmlash {
namespace {

std::size_t count_new(const std::vector<Job>& now, const std::vector<Job>& before) {
  return static_cast<std::size_t>(std::ranges::count_if(
      now, [&](const Job& job) { return !std::binary_search(before.begin(), before.end(), job); }));
}

std::string headline_of(const Plan& plan, const Plan* previous) {
  const Diagnostics& diagnostics = plan.diagnostics;
  const std::uint64_t moved = diagnostics.transition.changes.moved;
  const bool kept =
      moved == 0 && (previous == nullptr ? diagnostics.transition.changes.kept > 0
                                         : Matching(plan.graph, previous->graph).same_cabling());
  const char* verb = !plan.repaired() ? "routed" : kept ? "kept" : "repaired";
  const std::size_t batches = diagnostics.transition.batch_sizes.size();
  return fmt::format("{} {} switches and {} hosts on {} VLs, {} SLs ({}) in {:.3f} s{}{}", verb,
                     plan.graph.switches.size(), plan.graph.host_count, plan.vls_in_use(),
                     diagnostics.sls_in_use, name_of(plan.protects()), diagnostics.seconds,
                     moved > 0 ? fmt::format(", moving {} entries", moved) : "",
                     batches > 1 ? fmt::format(" in {} batches", batches) : "");
}

}  // namespace

std::vector<Notice> notices_of(const Plan& plan, const Plan* previous) {
  using enum Notice::Level;
  std::vector<Notice> notices;
  const std::vector<Job> no_jobs;
  const std::vector<Job>& jobs = plan.request.jobs;
  if (const auto& before = previous != nullptr ? previous->request.jobs : no_jobs; jobs != before) {
    notices.push_back({Info, fmt::format("jobs: {} running, {} started, {} ended", jobs.size(),
                                         count_new(jobs, before), count_new(before, jobs))});
  }
  for (std::string& error : errors_of(plan)) notices.push_back({Error, std::move(error), "error"});
  const auto said = previous != nullptr ? warnings_of(*previous) : std::vector<std::string>{};
  for (const std::string& warning : warnings_of(plan)) {
    if (std::ranges::count(said, warning) == 0) notices.push_back({Warning, warning});
  }
  const Diagnostics& diagnostics = plan.diagnostics;
  if (diagnostics.not_adopted) notices.push_back({Info, describe(*diagnostics.not_adopted)});
  if (diagnostics.method == Method::Adopt) {
    notices.push_back({Info,
                       "keeping the routes that the switches hold, which the checker has proved; "
                       "`osmlash rebalance --dry-run` tells what our own would gain"});
  }
  if (diagnostics.outgrew_baseline)
    notices.push_back({Info, "much of the fabric is new or renamed, so it is routed afresh"});
  for (std::string& hazard : hazards_of(diagnostics.transition))
    notices.push_back({Warning, std::move(hazard)});
  notices.push_back({Info, headline_of(plan, previous)});
  if (diagnostics.rebalance_advised &&
      !(previous != nullptr && previous->diagnostics.rebalance_advised)) {
    notices.push_back(
        {Warning, fmt::format("much has changed since the last full routing, and a rebalance is "
                              "worth it; it moves most routes{}. osmlash rebalance asks for one",
                              plan.layer_count > 1 ? " and changes SLs" : "")});
  }
  return notices;
}

}  // namespace osmlash
