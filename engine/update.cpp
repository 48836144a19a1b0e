#include "engine/update.h"

#include <fmt/core.h>

#include <chrono>
#include <stdexcept>

#include "engine/describe.h"

namespace osmlash {
namespace {

struct Candidate {
  std::unique_ptr<Plan> plan;
  UpdateSchedule schedule;

  bool is_hitless() const { return !schedule.transition.hazard; }
};

Verdict verify_plan(const Plan& plan, const Plan* previous) {
  const unsigned threads = thread_count(plan.request);
  if (previous == nullptr)
    return check(plan.fabric, plan.graph, plan.tables, traffic_of(plan), threads);
  return check_again(plan, traffic_of(plan), *previous, previous->verdict, threads);
}

bool outgrows(const Baseline& baseline, const SwitchGraph& seen, Phase phase) {
  const Matching match(seen, baseline.graph);
  if (phase == Phase::Booting && match.new_links > 0) return true;
  const Growth growth(baseline, seen, match);
  const double bound = phase == Phase::Running       ? limits::reroute_growth
                       : phase == Phase::JustStarted ? limits::boot_growth
                                                     : limits::boot_wave_growth;
  return growth.is_fresh && growth.count > 1 && growth.share > bound;
}

class Chooser {
 public:
  Chooser(const RoutedFabric& seen, const PlanRequest& request, const Past& past, Solve solver)
      : seen_(seen), request_(request), past_(past), solver_(solver) {}

  // Each method stands in if the one before it fails.
  Candidate choose() {
    const Baseline* baseline = past_.baseline.get();
    const bool outgrown = baseline != nullptr && outgrows(*baseline, seen_.graph, past_.phase);
    std::optional<Candidate> chosen;
    if (baseline != nullptr && !outgrown &&
        baseline->routing.layering.scheme.vl_count() <= VlBudget(seen_.graph, request_).count) {
      chosen = attempt(Method::Repair);
    }
    if (past_.may_adopt && past_.all_read && (!chosen || is_stale(*chosen))) {
      if (auto adopted = attempt(Method::Adopt)) chosen = std::move(adopted);
    }
    // A fabric that boots keeps its routing for long, so it gets the best even without a safe
    // order.
    if (!chosen)
      chosen = outgrown && past_.phase != Phase::Running ? attempt(Method::Full) : route_in_full();
    if (!chosen) chosen = attempt(Method::EscapeTree);
    if (!chosen) {
      throw std::runtime_error("no routing passed the checker: " +
                               describe(seen_, rejections_.back()).back());
    }
    Diagnostics& diagnostics = chosen->plan->diagnostics;
    diagnostics.transition = chosen->schedule.transition;
    diagnostics.rejections = std::move(rejections_);
    diagnostics.not_adopted = not_adopted_;
    diagnostics.outgrew_baseline = outgrown && !chosen->plan->repaired();
    return std::move(*chosen);
  }

 private:
  std::optional<Candidate> attempt(Method method) {
    try {
      auto plan = std::make_unique<Plan>(solver_(seen_, request_, method, past_));
      plan->verdict = verify_plan(*plan, past_.previous);
      if (!plan->verdict.sound()) {
        rejections_.emplace_back(std::move(plan->verdict));
        return std::nullopt;
      }
      UpdateSchedule schedule = diff(past_, *plan);
      return Candidate{std::move(plan), std::move(schedule)};
    } catch (const NotAdoptable& refusal) {
      not_adopted_ = refusal.reason;
    } catch (const std::exception& problem) {
      rejections_.emplace_back(problem.what());
    }
    return std::nullopt;
  }

  // Another subnet manager has routed in full since this baseline was stored.
  static bool is_stale(const Candidate& repair) {
    const EntryChanges& changes = repair.schedule.transition.changes;
    return static_cast<double>(changes.moved) >
           limits::stale_baseline_moves * static_cast<double>(changes.moved + changes.kept);
  }

  std::optional<Candidate> route_in_full() {
    std::optional<Candidate> fresh = attempt(Method::Full);
    if (!fresh || fresh->schedule.transition.hazard != Hazard::NoOrderFound ||
        past_.previous == nullptr) {
      return fresh;
    }
    std::optional<Candidate> kept = attempt(Method::FullKeepingEscapeTree);
    return kept && kept->is_hitless() ? std::move(kept) : std::move(fresh);
  }

  const RoutedFabric& seen_;
  const PlanRequest& request_;
  const Past& past_;
  Solve solver_;
  std::vector<Rejection> rejections_;
  std::optional<NotAdoptable::Reason> not_adopted_;
};

}  // namespace

std::unique_ptr<Plan> update(const RoutedFabric& seen, const PlanRequest& request, const Past& past,
                             const Apply& apply, Solve solver) {
  const auto start = std::chrono::steady_clock::now();
  require_routable_size(seen.graph);
  auto [plan, schedule] = Chooser(seen, request, past, solver).choose();
  plan->diagnostics.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  apply(*plan, std::move(schedule));
  return std::move(plan);
}

void require_routable_size(const SwitchGraph& graph) {
  if (graph.switches.size() <= limits::max_switches) return;
  throw std::runtime_error(fmt::format("{} switches are more than the limit of {}",
                                       graph.switches.size(), limits::max_switches));
}

std::unique_ptr<Plan> make_plan(const Fabric& fabric, const PlanRequest& request,
                                const Plan* previous) {
  const RoutedFabric seen(fabric);
  const Apply nothing = [](const Plan&, const UpdateSchedule&) {};
  if (previous == nullptr) return update(seen, request, {}, nothing);
  const ForwardingTables held =
      carry_over(previous->graph, previous->tables.forwarding, seen.graph);
  return update(seen, request, {previous->baseline, previous, &held}, nothing);
}

}  // namespace osmlash
