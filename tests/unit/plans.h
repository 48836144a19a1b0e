// What the tests of plans share.
#pragma once

#include <gmock/gmock.h>

#include "engine/describe.h"
#include "engine/update.h"
#include "fabric/generate/generate.h"
#include "fabric/host_order.h"
#include "verify/bandwidth.h"

namespace osmlash {

inline constexpr unsigned all_vls = 15;
inline const PlanRequest path_sl{all_vls, Clients::PathSl};

inline std::unique_ptr<Plan> routed(std::string_view shape, const PlanRequest& request = {}) {
  auto plan = make_plan(generate_fabric(shape), request);
  EXPECT_THAT(errors_of(*plan), testing::IsEmpty());
  return plan;
}

// The checker has passed the first routing that was tried, and the way to it.
inline void expect_proved(const Plan& plan) {
  EXPECT_THAT(errors_of(plan), testing::IsEmpty());
  EXPECT_TRUE(plan.diagnostics.rejections.empty());
  EXPECT_EQ(plan.diagnostics.transition.withdrawn_lids, 0U);
}

inline PortRef start_of(const Plan& plan, LinkId id) {
  const Link& link = plan.graph.links[id];
  return {plan.graph.switches[link.from].node, link.from_port};
}

inline std::unique_ptr<Plan> without_cable(const Plan& plan, PortRef end,
                                           const PlanRequest& request = {}) {
  Fabric fabric = plan.fabric;
  fabric.disconnect(end);
  return make_plan(fabric, request, &plan);
}

// The other nodes keep their ids.
inline void remove_node(Fabric& fabric, NodeId node) {
  for (const PortNumber port : fabric.nodes[node].ports.ids()) fabric.disconnect({node, port});
  fabric.nodes[node].kind = NodeKind::Ca;
}

// For devices that hold the tables of `in_force`, as after a restart.
inline std::unique_ptr<Plan> updated(const Plan& in_force, SharedBaseline baseline,
                                     const PlanRequest& request = {}) {
  const Past past{std::move(baseline), nullptr, &in_force.tables.forwarding};
  return scheduled_plan(in_force, request, past,
                        [&](const Plan&) { return TablesInForce{in_force.tables}; })
      .plan;
}

inline std::uint64_t moved(const Plan& plan) { return plan.diagnostics.transition.changes.moved; }

inline double shift_of(const RoutedFabric& routed, const ForwardingTables& forwarding) {
  const std::vector<JobGroups> all{{hosts_by_name(routed.fabric, routed.graph)}};
  return measure_collectives(routed.graph, forwarding, all).shift.share;
}
inline double shift_of(const Plan& plan) { return shift_of(plan, plan.tables.forwarding); }

}  // namespace osmlash
