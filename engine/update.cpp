#include "engine/update.h"

#include <fmt/core.h>

#include <chrono>
#include <stdexcept>

#include "engine/describe.h"

namespace osmlash {
namespace {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

Verdict verify_plan(const Plan& plan, const Plan* previous) {
  const unsigned threads = thread_count(plan.request);
  if (previous == nullptr || !previous->verdict.proof)
    return check(plan.fabric, plan.graph, plan.tables, traffic_of(plan), threads);
  return check_again(plan, traffic_of(plan), *previous, previous->verdict, threads);
}

bool outgrows(const RoutedFabric& seen, const PlanRequest& request, const Past& past) {
  const Baseline& baseline = *past.baseline;
  if (past.previous != nullptr && past.previous->has_fabric_of(seen) &&
      past.previous->baseline == past.baseline) {
    return false;
  }
  const Matching match(seen.graph, baseline.graph);
  const bool is_booting = past.phase == Phase::Booting;
  const auto renamed = static_cast<double>(count_renamed(baseline, seen, match, request.tree));
  const double hosts = static_cast<double>(baseline.graph.host_count);
  if (renamed > (is_booting ? 0 : std::max(1.0, limits::boot_growth * hosts))) return true;
  if (is_booting && match.new_links > 0) return true;
  // Adopted tables leave out the avoided cables, which are no growth.
  const RoutedFabric usable =
      without_cables(seen, match.new_links > 0 ? request.avoided : std::span<const PortRef>());
  const Growth growth(baseline, usable.graph,
                      match.new_links > 0 ? Matching(usable.graph, baseline.graph) : match);
  const double bound = is_booting                         ? limits::boot_wave_growth
                       : past.phase == Phase::JustStarted ? limits::boot_growth
                                                          : limits::reroute_growth;
  return growth.is_fresh && growth.count > 1 && growth.share > bound;
}

// A spine that the baseline lacked takes a share of nearly every pair's routes, and only a full
// routing gives it that in rank order.
bool has_new_spine(const Plan& plan, const Baseline& old) {
  if (plan.baseline.get() == &old || !(old.routing.is_fat_tree || old.origin.adopted)) return false;
  const SwitchGraph& graph = plan.graph;
  const Matching match(graph, old.graph);
  const auto is_new = [&](SwitchId sw) {
    const SwitchId before = match.old_switch[sw];
    return graph.switches[sw].host_count == 0 &&
           (before == no_switch || old.graph.switches[before].link_count < 2);
  };
  std::size_t entries = 0;
  for (const Link& link : graph.links) {
    if (is_new(link.from) || !is_new(link.to)) continue;
    for (std::size_t i = 0; i < graph.endpoints.size(); ++i) {
      const Endpoint& end = graph.endpoints[i];
      const bool is_old_host = end.is_host() && match.old_endpoint[i] != nullptr;
      if (is_old_host && plan.without_jobs.at(link.from, end.base_lid) == link.from_port) ++entries;
    }
  }
  return 2 * entries > graph.host_count;
}

}  // namespace

std::unique_ptr<Plan> checked_plan(const RoutedFabric& seen, const PlanRequest& request,
                                   const Past& past, Solve solver) {
  const Stopwatch watch;
  require_routable_size(seen.graph);
  std::vector<Rejection> rejections;
  const auto attempt = [&](Method method, const PlanRequest& asked) -> std::unique_ptr<Plan> {
    try {
      auto plan = std::make_unique<Plan>(solver(seen, asked, method, past));
      plan->verdict = verify_plan(*plan, past.previous);
      if (plan->verdict.sound()) return plan;
      rejections.emplace_back(std::move(plan->verdict));
    } catch (const std::exception& problem) {
      rejections.emplace_back(problem.what());
    }
    return nullptr;
  };
  const bool outgrown = past.baseline && outgrows(seen, request, past);
  const bool is_repairable =
      past.baseline && !outgrown &&
      past.baseline->routing.layering.scheme.vl_count() <= VlBudget(seen.graph, request).count;
  for (const Method method : {Method::Repair, Method::Full, Method::EscapeTree}) {
    if (method == Method::Repair && !is_repairable) continue;
    std::unique_ptr<Plan> plan = attempt(method, request);
    if (!plan && !request.jobs.empty()) {
      PlanRequest jobless = request;
      jobless.jobs.clear();
      if ((plan = attempt(method, jobless))) plan->diagnostics.gave_up_jobs = true;
    }
    if (!plan || (method == Method::Repair && has_new_spine(*plan, *past.baseline))) continue;
    plan->diagnostics.rejections = std::move(rejections);
    plan->diagnostics.outgrew_baseline = outgrown;
    plan->diagnostics.seconds = watch.seconds();
    return plan;
  }
  throw std::runtime_error("no routing passed the checker: " +
                           describe(seen, rejections.back()).back());
}

void require_routable_size(const SwitchGraph& graph) {
  if (graph.switches.size() <= limits::max_switches) return;
  throw std::runtime_error(fmt::format("{} switches are more than the limit of {}",
                                       graph.switches.size(), limits::max_switches));
}

ScheduledPlan scheduled_plan(const RoutedFabric& seen, const PlanRequest& request, Past past,
                             const std::function<TablesInForce(const Plan&)>& in_force,
                             const Plan* last, Solve solver) {
  const Stopwatch watch;
  if (past.previous != nullptr) last = past.previous;
  std::optional<RoutingInForce> hint;
  if (last != nullptr) hint.emplace(RoutingInForce{last->graph, last->routing});
  const auto attempt = [&] {
    auto plan = checked_plan(seen, request, past, solver);
    ProvedSchedule schedule = schedule_update(in_force(*plan), *plan, hint ? &*hint : nullptr);
    plan->diagnostics.transition = summarise(schedule);
    return ScheduledPlan{std::move(plan), std::move(schedule.steps)};
  };
  const auto cost = [](const ScheduledPlan& one) {
    return std::pair(one.withdrawn(), one.plan->diagnostics.transition.batch_sizes.size());
  };
  ScheduledPlan chosen = attempt();
  const std::size_t few =
      chosen.plan->routing.is_fat_tree ? limits::few_batches_on_trees : limits::few_batches;
  // A fabric that boots keeps its routing for long, and its first escape tree may be a poor one.
  const bool is_booting = chosen.plan->diagnostics.outgrew_baseline && past.phase != Phase::Running;
  if (chosen.plan->diagnostics.method == Method::Full && past.previous != nullptr && !is_booting &&
      cost(chosen) > std::pair(std::size_t{0}, few)) {
    past.keeps_escape_tree = true;
    if (ScheduledPlan nearer = attempt();
        nearer.plan->diagnostics.method == Method::Full && cost(nearer) < cost(chosen))
      chosen = std::move(nearer);
  }
  chosen.plan->diagnostics.seconds = watch.seconds();
  return chosen;
}

std::vector<MulticastTree> carry_over(const SwitchGraph& old_graph,
                                      std::span<const MulticastTree> trees,
                                      const SwitchGraph& graph) {
  IdVector<SwitchId, SwitchId> old_switch;
  for (const Switch& sw : graph.switches) old_switch.push_back(old_graph.find(sw.guid));
  std::vector<MulticastTree> carried;
  for (const MulticastTree& tree : trees) {
    const auto has = [&](SwitchId sw, PortNumber port) {
      const SwitchId old = old_switch[sw];
      return old != no_switch && old_graph.link_at(old, port) != no_link &&
             std::ranges::count(tree.ports[old], port) > 0;
    };
    EscapeTree left = EscapeTree::none(graph);
    for (const LinkId id : graph.links.ids()) {
      const Link& link = graph.links[id];
      if (has(link.from, link.from_port) && has(link.to, link.to_port)) left.add(graph, id);
    }
    carried.push_back({tree.mlid, tree.sls, left.multicast_ports(graph, graph.endpoints)});
  }
  return carried;
}

std::unique_ptr<Plan> make_plan(const Fabric& fabric, const PlanRequest& request,
                                const Plan* previous) {
  const RoutedFabric seen(fabric);
  if (previous == nullptr) return checked_plan(seen, request, {});
  const ForwardingTables forwarding =
      carry_over(previous->graph, previous->tables.forwarding, seen.graph);
  const auto in_force = [&](const Plan&) {
    return TablesInForce{{forwarding.shared(), previous->tables.path_sls,
                          previous->lanes.sl2vl(seen.fabric, seen.graph),
                          carry_over(previous->graph, previous->tables.multicast, seen.graph)}};
  };
  return scheduled_plan(seen, request, {previous->baseline, previous, &forwarding}, in_force).plan;
}

}  // namespace osmlash
