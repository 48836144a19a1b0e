#include "engine/solve.h"

#include <algorithm>
#include <bit>

#include "engine/job_routes.h"
#include "engine/ranks.h"
#include "fabric/host_order.h"
#include "routing/repair/inheritance.h"

namespace osmlash {
namespace {

// One group for each switch, and group 0 for LIDs that have no route.
PathSls path_sls_of(const SwitchGraph& graph, const Layering& layering, unsigned first_sl) {
  PathSls sls;
  if (layering.scheme.count > 1) {
    sls.group_count = graph.switches.size() + 1;
    sls.group_of.resize(graph.lid_limit);
    for (const Endpoint& endpoint : graph.endpoints) {
      for (const Lid lid : endpoint.lids()) {
        sls.group_of[lid] = static_cast<std::uint16_t>(raw(endpoint.at) + 1);
      }
    }
  }
  sls.by_groups.assign(sls.group_count * sls.group_count, static_cast<Sl>(first_sl));
  for (const SwitchId sw : IdRange<SwitchId>(0, sls.group_count - 1)) {
    const auto row = std::span(sls.by_groups).subspan((raw(sw) + 1) * sls.group_count + 1);
    std::ranges::transform(layering.pair_layers.with(sw), row.begin(),
                           [&](Layer layer) { return static_cast<Sl>(first_sl + layer); });
  }
  return sls;
}

void derive_tables(Plan& plan) {
  const Layering& layering = plan.routing.layering;
  const VlBudget budget(plan.graph, plan.request);
  const LayerScheme& scheme = layering.scheme;
  const LaneNeeds needs{scheme.count, scheme.has_entry_vl(), budget.first, budget.operated};
  plan.lanes = LaneMap(needs, plan.request.qos);
  plan.vl_count = needs.vl_count();
  plan.layer_count = scheme.count;
  // With QoS and one layer, the SL is the operator's choice.
  const unsigned first_sl = plan.request.qos && scheme.count == 1 ? 0 : budget.first;
  plan.tables = {plan.routing.forwarding.shared(), path_sls_of(plan.graph, layering, first_sl),
                 plan.lanes.sl2vl(plan.fabric, plan.graph),
                 multicast_trees(plan.graph, plan.lanes, layering.escape_trees)};
}

Demand demand_without_jobs(const RoutedFabric& routed, const TreeHints& hints) {
  const RankedHosts ranked = rank_hosts(routed, hints);
  const bool is_by_name = hints.order.empty() && ranked.others.empty();
  return whole_fabric_demand(
      routed.graph, is_by_name ? hosts_by_name(routed.fabric, routed.graph) : ranked.compute);
}

Routing route_by(Method method, const RoutedFabric& routed, const PlanRequest& request,
                 const Past& past) {
  if (method == Method::EscapeTree) return route_along_escape_tree(routed.graph);
  RoutingRequest asked{VlBudget(routed.graph, request).count,
                       request.clients.value_or(Clients::AnySl), thread_count(request)};
  if (method == Method::Adopt) return adopt(routed.graph, *past.in_force, asked);
  const std::vector<Endpoint> ranks = ranks_by_name(routed, request.tree);
  const std::vector<SwitchId> roots = find_roots(routed.graph, request.tree);
  const Demand demand = demand_without_jobs(routed, request.tree);
  asked.demand = &demand;
  asked.ranks = ranks;
  asked.roots = roots;
  EscapeTree kept;
  if (past.keeps_escape_tree) {
    kept = Inheritance(routed.graph, past.previous->graph, past.previous->routing)
               .escape_trees()
               .front();
    kept.reconnect(
        routed.graph, [](LinkId) { return 0; }, EscapeTree::admit_any);
    asked.escape_tree = &kept;
  }
  return route(routed.graph, asked);
}

SharedBaseline new_baseline(Method method, const RoutedFabric& routed, const PlanRequest& request,
                            const Past& past) {
  Routing routing = route_by(method, routed, request, past);
  const Baseline::Origin origin{request.max_vls, request.clients.value_or(Clients::AnySl),
                                VlBudget(routed.graph, request).count, routing.stretch,
                                method == Method::Adopt};
  return std::make_shared<const Baseline>(
      Baseline{{routed.graph, std::move(routing)}, routed.shared_fabric(), origin});
}

// The baseline is kept for what is gone for good too, so much of it may be out of date.
bool is_worn(const Plan& plan, const PlanRequest& request, const SwitchGraph& usable) {
  const Baseline& baseline = *plan.baseline;
  const Matching match(usable, baseline.graph);
  const double stretch = plan.routing.stretch;
  return stretch > baseline.origin.stretch + limits::rebalance_stretch_gain ||
         Growth(baseline, usable, match).share > limits::rebalance_drift ||
         static_cast<double>(match.lost_links) >
             limits::rebalance_drift * static_cast<double>(baseline.graph.links.size()) ||
         (stretch > 1 && VlBudget(plan.graph, request).count > baseline.origin.vl_budget);
}

Plan solve_without_jobs(const RoutedFabric& seen, const PlanRequest& request, Method method,
                        const Past& past) {
  Plan plan(seen);
  const unsigned threads = thread_count(request);
  const RoutedFabric routed = without_cables(seen, request.avoided);
  const SwitchGraph& usable = routed.graph;
  // A full routing takes in the avoided cables, so that they get their share back later.
  plan.baseline = method == Method::Repair
                      ? extended(past.baseline, routed, request)
                      : new_baseline(method, method == Method::Full ? seen : routed, request, past);
  const bool same_baseline = past.previous != nullptr && past.previous->baseline == plan.baseline;
  plan.after_faults = repaired_for(plan.baseline, usable,
                                   same_baseline ? past.previous->after_faults : nullptr, threads);

  const RoutedGraph& repaired = *plan.after_faults;
  const Inheritance onto_seen(seen.graph, repaired.graph, repaired.routing);
  plan.without_jobs = onto_seen.finished_entries();
  plan.routing = {plan.without_jobs.shared(), onto_seen.layering(), onto_seen.order(),
                  repaired.routing.stretch, repaired.routing.is_fat_tree};
  plan.diagnostics.rebalance_advised = is_worn(plan, request, usable);
  // A routing that came from a failure is not worth keeping.
  if (method == Method::EscapeTree) plan.baseline = nullptr;
  return plan;
}

// Whether a repair would give the previous plan's routing again, jobs apart.
bool routes_alike(const RoutedFabric& seen, const PlanRequest& request, const Past& past) {
  const Plan* previous = past.previous;
  return previous != nullptr && previous->baseline == past.baseline &&
         previous->request.avoided == request.avoided &&
         previous->request.max_vls == request.max_vls &&
         previous->request.first_vl == request.first_vl && previous->has_fabric_of(seen);
}

Plan without_jobs(const Plan& previous) {
  Plan plan(previous.without_tables());
  plan.baseline = previous.baseline;
  plan.after_faults = previous.after_faults;
  plan.without_jobs = previous.without_jobs.shared();
  const Routing& routing = previous.routing;
  plan.routing = {plan.without_jobs.shared(), routing.layering, routing.order, routing.stretch,
                  routing.is_fat_tree};
  plan.diagnostics.rebalance_advised = previous.diagnostics.rebalance_advised;
  return plan;
}

void add_job_routes(Plan& plan, const Past& past, bool routes_alike) {
  const std::vector<Job>& jobs = plan.request.jobs;
  plan.job_routes =
      routes_alike && past.job_routes
          ? past.job_routes
          : std::make_shared<JobRoutes>(keep_job_routes(plan, past.previous, past.in_force));
  if (past.may_search && plan.job_routes->served != jobs)
    plan.job_routes = std::make_shared<JobRoutes>(search_job_routes(plan, jobs));
  plan.routing.forwarding = plan.job_routes->forwarding.shared();
  plan.routing.order = plan.job_routes->order;
}

unsigned count_layers_in_use(const SwitchGraph& graph, const Layering& layering) {
  unsigned used = 1;
  for (const SwitchId sw :
       IdRange<SwitchId>(0, layering.scheme.count > 1 ? graph.switches.size() : 0)) {
    for (const Layer layer : layering.pair_layers.with(sw)) used |= only(layer);
  }
  return static_cast<unsigned>(std::popcount(used));
}

}  // namespace

std::vector<MulticastTree> multicast_trees(const SwitchGraph& graph, const LaneMap& lanes,
                                           std::span<const EscapeTree> escape_trees) {
  std::vector<MulticastTree> multicast;
  for (const EscapeTree& tree : escape_trees) {
    const auto mlid = static_cast<Lid>(limits::max_unicast_lid + 1 + multicast.size());
    multicast.push_back({mlid, 0, tree.multicast_ports(graph, graph.endpoints)});
  }
  for (const Sl sl : IdRange<Sl>(0, sl_count)) {
    multicast[lanes.layer_of(sl)].sls |= static_cast<SlSet>(1U << raw(sl));
  }
  return multicast;
}

Traffic traffic_of(const PlannedTables& plan) {
  return {.unasked_sls = plan.layer_count == 1 ? SlSet{0xffff} : SlSet{0},
          .deliberate_drops = plan.lanes.deliberate_drops()};
}

Plan solve(const RoutedFabric& seen, const PlanRequest& request, Method method, const Past& past) {
  const bool alike = method == Method::Repair && routes_alike(seen, request, past);
  Plan plan =
      alike ? without_jobs(*past.previous) : solve_without_jobs(seen, request, method, past);
  plan.request = request;
  if (method != Method::EscapeTree && !request.jobs.empty()) add_job_routes(plan, past, alike);
  derive_tables(plan);
  plan.diagnostics.method = method;
  plan.diagnostics.stretch = plan.routing.stretch;
  plan.diagnostics.sls_in_use = count_layers_in_use(plan.graph, plan.routing.layering);
  return plan;
}

}  // namespace osmlash
