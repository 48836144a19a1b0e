#include "engine/solve.h"

#include <algorithm>

#include "routing/repair/repair.h"
#include "routing/route.h"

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

void derive_tables(Plan& plan, const Routing& routing) {
  const VlBudget budget(plan.graph, plan.request);
  const LayerScheme& scheme = routing.layering.scheme;
  const LaneNeeds needs{scheme.count, scheme.has_entry_vl(), budget.first, budget.operated};
  plan.lanes = LaneMap(needs, plan.request.qos);
  plan.escape_trees = routing.layering.escape_trees;
  plan.vl_count = needs.vl_count();
  plan.layer_count = scheme.count;
  // With QoS and one layer, the SL is the operator's choice.
  const unsigned first_sl = plan.request.qos && scheme.count == 1 ? 0 : budget.first;
  plan.tables = {routing.forwarding.shared(),
                 path_sls_of(plan.graph, routing.layering, first_sl),
                 plan.lanes.sl2vl(plan.fabric, plan.graph),
                 {}};
  std::vector<MulticastTree>& multicast = plan.tables.multicast;
  for (const EscapeTree& tree : plan.escape_trees) {
    const auto mlid = static_cast<Lid>(limits::max_unicast_lid + 1 + multicast.size());
    multicast.push_back({mlid, 0, tree.multicast_ports(plan.graph, plan.graph.endpoints)});
  }
  for (const Sl sl : IdRange<Sl>(0, sl_count)) {
    multicast[plan.lanes.layer_of(sl)].sls |= static_cast<SlSet>(1U << raw(sl));
  }
}

bool is_worn(const Baseline& baseline, unsigned vl_budget) {
  const double stretch = baseline.routing.stretch;
  const std::size_t entries = baseline.graph.switches.size() * baseline.graph.lid_count();
  return stretch > baseline.origin.stretch + limits::rebalance_stretch_gain ||
         static_cast<double>(baseline.placed_entries) >
             limits::rebalance_drift * static_cast<double>(entries) ||
         (stretch > 1 && vl_budget > baseline.origin.vl_budget);
}

}  // namespace

Plan solve(const Fabric& fabric, const PlanRequest& request, Method method,
           const Baseline* baseline) {
  Plan plan(fabric);
  plan.request = request;
  const unsigned vls = VlBudget(plan.graph, request).count;
  Baseline next{
      fabric, plan.graph, {}, {request.max_vls, request.clients.value_or(Clients::AnySl), vls}};
  if (method == Method::Repair) {
    next.routing = repair(plan.graph, baseline->graph, baseline->routing);
    next.origin = baseline->origin;
    const EntryChanges placed = count_changes(baseline->graph, baseline->routing.forwarding,
                                              plan.graph, next.routing.forwarding);
    next.placed_entries = baseline->placed_entries + placed.moved + placed.added;
  } else {
    next.routing = method == Method::Full ? route(plan.graph, {vls, next.origin.clients})
                                          : route_along_escape_tree(plan.graph);
    next.origin.stretch = next.routing.stretch;
  }
  derive_tables(plan, next.routing);
  plan.diagnostics.method = method;
  plan.diagnostics.stretch = next.routing.stretch;
  plan.diagnostics.rebalance_advised = is_worn(next, vls);
  // A routing that came from a failure is not worth keeping.
  if (method != Method::EscapeTree)
    plan.baseline = std::make_shared<const Baseline>(std::move(next));
  return plan;
}

}  // namespace osmlash
