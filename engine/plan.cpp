#include "engine/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <thread>

namespace osmlash {
namespace {

constexpr SlSet every_sl = 0xffff;

const SwitchGraph& within_limits(const SwitchGraph& graph) {
  if (graph.switches.size() > limits::max_switches) {
    throw std::runtime_error(fmt::format("{} switches are more than the limit of {}",
                                         graph.switches.size(), limits::max_switches));
  }
  return graph;
}

// The VLs that routing may choose from. Links to hosts do not count: they are in no loop.
struct Budget {
  unsigned operated = limits::max_data_vls;
  unsigned first = 0;
  unsigned count = 1;

  Budget(const SwitchGraph& graph, const PlanRequest& request) {
    for (const Link& link : graph.links) operated = std::min<unsigned>(operated, link.data_vls);
    operated = std::max(operated, 1U);
    first = std::min(request.first_vl, operated - 1);
    count = std::clamp(request.max_vls, 1U, operated - first);
  }
};

// One group for each switch, and group 0 for LIDs that have no route.
PathSls path_sls_of(const SwitchGraph& graph, const Layering& layering, unsigned first_sl) {
  PathSls sls;
  if (layering.shape.count > 1) {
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

void adopt(Plan& plan, const PlanRequest& request, Routing routing) {
  const Budget budget(plan.graph, request);
  plan.layering = std::move(routing.layering);
  const LayerShape& shape = plan.layering.shape;
  const LaneNeeds needs{shape.count, shape.with_entry_lane != 0, budget.first, budget.operated};
  plan.lanes = LaneMap(needs, request.qos);
  // With QoS and one layer, the SL is the operator's choice.
  const unsigned first_sl = request.qos && shape.count == 1 ? 0 : budget.first;
  plan.tables = {std::move(routing.forwarding),
                 path_sls_of(plan.graph, plan.layering, first_sl),
                 plan.lanes.sl2vl(plan.fabric, plan.graph),
                 {}};
  for (const Backbone& backbone : plan.layering.backbones) {
    const auto mlid = static_cast<Lid>(limits::max_unicast_lid + 1 + plan.tables.multicast.size());
    plan.tables.multicast.push_back(
        {mlid, 0, backbone.multicast_ports(plan.graph, plan.graph.endpoints)});
  }
  for (const Sl sl : IdRange<Sl>(0, sl_count)) {
    plan.tables.multicast[plan.lanes.layer_of(sl)].sls |= static_cast<SlSet>(1U << raw(sl));
  }
  plan.vl_count = needs.vl_count();
  plan.layer_count = shape.count;
  plan.stretch = routing.stretch;
  plan.moved_entries = routing.moved_entries;
  plan.added_entries = routing.added_entries;
}

void add_warnings(Plan& plan, const PlanRequest& request, const Budget& budget) {
  plan.warnings = plan.lanes.warnings();
  if (budget.first != request.first_vl) {
    plan.warnings.push_back(
        fmt::format("lash_start_vl is {}, but the links between switches operate only {} VLs; "
                    "starting at VL {}",
                    request.first_vl, budget.operated, budget.first));
  }
  if (plan.layer_count > 1 && request.clients == Clients::Auto) {
    plan.warnings.push_back(fmt::format(
        "any-sl would lengthen paths by over {:.0f}%, so routing uses path-sl. Clients that do not "
        "ask for the path's SL, such as NCCL, UCX and Open MPI, are not protected from credit "
        "loops; osmlash.clients=any-sl protects them",
        (limits::any_sl_max_stretch - 1) * 100));
  }
}

void track_wear(Plan& plan, const Budget& budget, const Plan* previous) {
  if (!plan.repaired) {
    plan.wear = {budget.count, plan.stretch, 0};
    return;
  }
  plan.wear = previous->wear;
  plan.wear.placed_entries += plan.moved_entries + plan.added_entries;
  const auto entries =
      static_cast<double>(plan.graph.switches.size() * plan.graph.endpoints.size());
  plan.rebalance_advised =
      plan.stretch > plan.wear.first_stretch + limits::rebalance_stretch_gain ||
      static_cast<double>(plan.wear.placed_entries) > limits::rebalance_drift * entries ||
      (plan.stretch > 1 && budget.count > plan.wear.first_budget);
}

}  // namespace

Plan::Plan(Fabric routed)
    : fabric(std::move(routed)), graph(fabric), distances(within_limits(graph)) {}

unsigned vl_budget(const SwitchGraph& graph, const PlanRequest& request) {
  return Budget(graph, request).count;
}

unsigned thread_count(const PlanRequest& request) {
  if (request.threads > 0) return request.threads;
  return std::clamp(std::thread::hardware_concurrency(), 1U, limits::default_max_threads);
}

bool try_routing(Plan& plan, const PlanRequest& request, const std::function<Routing()>& router) {
  try {
    adopt(plan, request, router());
    Traffic traffic;
    traffic.unasked_sls = plan.layer_count == 1 ? every_sl : SlSet{0};
    traffic.deliberate_drops = plan.lanes.deliberate_drops();
    const Verdict verdict =
        check(plan.fabric, plan.graph, plan.tables, traffic, thread_count(request));
    if (verdict.sound()) return true;
    plan.errors.emplace_back("the checker rejected a routing, which is not published:");
    std::ranges::move(describe(plan.fabric, plan.graph, verdict), std::back_inserter(plan.errors));
  } catch (const std::exception& problem) {
    plan.errors.push_back(fmt::format("routing failed: {}", problem.what()));
  }
  plan.tables = {};
  return false;
}

void try_routing_or_backbone(Plan& plan, const PlanRequest& request,
                             const std::function<Routing()>& router) {
  if (try_routing(plan, request, router)) return;
  if (!try_routing(plan, request,
                   [&] { return route_along_backbone(plan.graph, plan.distances); })) {
    throw std::runtime_error("no routing passed the checker: " + plan.errors.back());
  }
  plan.makeshift = true;
  plan.errors.emplace_back("all routes follow one spanning tree, which is safe but slow");
}

void complete_plan(Plan& plan, const PlanRequest& request, const Plan* previous) {
  const auto start = std::chrono::steady_clock::now();
  const Budget budget(plan.graph, request);
  // A plan that came from a failure is not worth keeping.
  if (previous != nullptr && previous->vl_count <= budget.count && !previous->makeshift) {
    plan.repaired = try_routing(plan, request, [&] {
      return repair(plan.graph, plan.distances, previous->graph, previous->tables.forwarding,
                    previous->layering);
    });
  }
  if (!plan.repaired) {
    try_routing_or_backbone(plan, request, [&] {
      return route(plan.graph, plan.distances, {budget.count, request.clients});
    });
  }
  add_warnings(plan, request, budget);
  track_wear(plan, budget, previous);
  plan.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::unique_ptr<Plan> make_plan(Fabric fabric, const PlanRequest& request, const Plan* previous) {
  auto plan = std::make_unique<Plan>(std::move(fabric));
  complete_plan(*plan, request, previous);
  return plan;
}

}  // namespace osmlash
