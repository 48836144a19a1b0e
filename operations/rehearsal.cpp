#include "operations/rehearsal.h"

#include <fmt/core.h>

#include "engine/describe.h"
#include "operations/drain_cost.h"
#include "verify/metrics.h"

namespace osmlash {
namespace {

OrderedJson figures_of(const Plan& plan, const ForwardingTables& with_jobs) {
  const Metrics metrics = measure(plan.graph, plan.tables, thread_count(plan.request));
  OrderedJson figures{{"clients", name_of(plan.protects())},
                      {"vls", plan.vl_count},
                      {"sls", plan.layer_count},
                      {"stretch", metrics.stretch},
                      {"bandwidth", metrics.bandwidth},
                      {"busiest_link_pairs", metrics.max_load}};
  const Demand demand = demand_of(plan.fabric, plan.graph, plan.request.jobs);
  const Completions all =
      measure_completion(plan.graph, with_jobs, demand, {.threads = thread_count(plan.request)});
  for (const Completion& one : all.overall.patterns) figures[name_of(one.pattern)] = one.share;
  return figures;
}

OrderedJson schedule_of(const Plan& plan) {
  const Transition& transition = plan.diagnostics.transition;
  const EntryChanges& changes = transition.changes;
  return {{"entries", changes.kept + changes.moved + changes.added},
          {"entries_moved", changes.moved},
          {"changes_sls", transition.changes_sls},
          {"batches", transition.batch_sizes},
          {"lids_withdrawn", transition.withdrawn_lids},
          {"hazards", hazards_of(transition)}};
}

void add_cost(const DrainCost& cost, Rehearsal& rehearsal) {
  constexpr double rounding = 0.005;
  const auto judge = [&](const Slowdown& one) {
    if (one.loss > limits::max_drain_loss + rounding &&
        rehearsal.objections.size() < limits::max_examples) {
      rehearsal.objections.push_back(fmt::format(
          "with this drain {} would lose {:.0f}% of its {}, and the limit is {:.0f}%; --force "
          "accepts that",
          one.job.empty() ? "the fabric" : "job " + one.job, 100 * one.loss,
          one.job.empty() ? "all-to-all capacity" : "speed", 100 * limits::max_drain_loss));
    }
    return OrderedJson{{"now", one.now}, {"after", one.after}, {"loss", one.loss}};
  };
  OrderedJson& json =
      rehearsal.findings["cost"] = {{"fabric", judge(cost.fabric)}, {"jobs", OrderedJson::array()}};
  for (const Slowdown& job : cost.jobs) json["jobs"].emplace_back(judge(job))["id"] = job.job;
}

}  // namespace

OrderedJson rehearse_rebalance(Controller trial) {
  const std::shared_ptr<const Plan> now = trial.situation().plan;
  const std::shared_ptr<const Plan> after = trial.rehearse(true);
  OrderedJson findings = schedule_of(*after);
  findings["now"] = figures_of(*now, now->tables.forwarding);
  findings["after"] = figures_of(*after, with_searched_jobs(*after));
  return findings;
}

Rehearsal rehearse_drains(Controller trial, bool adds_drains) {
  const std::shared_ptr<const Plan> now = trial.situation().plan;
  const std::shared_ptr<const Plan> after = trial.rehearse(false);
  Rehearsal rehearsal{schedule_of(*after)};
  if (const std::size_t lids = after->diagnostics.transition.withdrawn_lids; lids > 0) {
    rehearsal.objections.push_back(fmt::format(
        "{} LIDs would lose their routes for a moment, since no other way is free of deadlock; "
        "--force accepts that",
        lids));
  }
  if (adds_drains) add_cost(cost_of_drain(*now, *after), rehearsal);
  return rehearsal;
}

}  // namespace osmlash
