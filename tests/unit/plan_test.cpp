#include <gmock/gmock.h>

#include <algorithm>

#include "fabric/avoid.h"
#include "tests/unit/plans.h"
#include "verify/metrics.h"

namespace osmlash {
namespace {

using testing::Contains;
using testing::HasSubstr;

TEST(Plan, ATreeTakesOneVlAndNoTablesAndIsEven) {
  const auto plan = routed("fattree:8x4 hosts=4");
  EXPECT_EQ(plan->vl_count, 1U);
  EXPECT_FALSE(plan->lanes.changes_tables());
  const Metrics metrics = measure(plan->graph, plan->tables);
  EXPECT_EQ(metrics.stretch, 1);
  EXPECT_EQ(static_cast<double>(metrics.max_load), metrics.even_load);
}

TEST(Plan, AnEntryLaneKeepsPathsShortestOnAnySl) {
  const auto plan = routed("slimfly:5 hosts=2");
  EXPECT_EQ(plan->vl_count, 2U);
  EXPECT_EQ(plan->layer_count, 1U);
  EXPECT_EQ(plan->diagnostics.stretch, 1);
}

TEST(Plan, PathSlAvoidsDetours) {
  EXPECT_GT(routed("ring:16", {all_vls, Clients::AnySl})->diagnostics.stretch, 1);
  const auto layered = routed("ring:16", path_sl);
  EXPECT_EQ(layered->diagnostics.stretch, 1);
  EXPECT_GT(layered->layer_count, 1U);
}

TEST(Plan, LoadFollowsLinkSpeed) {
  Fabric fabric = generate_fabric("mesh:2 hosts=20 trunk=2");
  const SwitchGraph graph(fabric);
  const Link& slow = graph.links[LinkId{0}];
  fabric.port({graph.switches[slow.from].node, slow.from_port}).mbps /= 4;
  fabric.port({graph.switches[slow.to].node, slow.to_port}).mbps /= 4;
  const auto plan = make_plan(fabric, {});
  EXPECT_THAT(measure(plan->graph, plan->tables).load, testing::ElementsAre(80, 320, 80, 320));
}

TEST(Plan, IsTheSameForAnyOrderOfDiscoveryAndThreadCount) {
  const auto plan = routed("random:100x4 hosts=24", {all_vls, Clients::PathSl, 1});
  ASSERT_GT(plan->graph.switches.size() * plan->graph.lid_limit,
            2 * limits::min_entries_per_check_thread);
  Fabric reversed = plan->fabric;
  std::ranges::reverse(reversed.nodes);
  for (Node& node : reversed.nodes) {
    for (Port& port : node.ports) {
      if (port.peer)
        port.peer->node = static_cast<NodeId>(reversed.nodes.size() - 1 - raw(port.peer->node));
    }
  }
  const auto again = make_plan(reversed, {all_vls, Clients::PathSl, 3});
  EXPECT_GT(plan->layer_count, 1U);
  EXPECT_TRUE(again->tables.forwarding == plan->tables.forwarding);
  EXPECT_TRUE(again->tables.path_sls == plan->tables.path_sls);
}

// The floors are 1% below what these seeded fabrics get.
TEST(Plan, KeepsItsBandwidth) {
  for (const auto& [shape, floor] : {std::pair("dragonfly:4x2 hosts=2", 0.548),
                                     {"random:48x5 hosts=3 seed=7", 0.399},
                                     {"torus:6x6 hosts=2 cut=2 tangle=1", 0.404},
                                     {"hyperx:4x5 hosts=4 cut=2", 0.629}}) {
    const auto plan = routed(shape);
    EXPECT_GE(measure(plan->graph, plan->tables).bandwidth, floor) << shape;
  }
}

TEST(Plan, SlsOfATorusDoNotDependOnWhichHostsAreUp) {
  const auto plan = routed("torus:8x8 hosts=3", path_sl);
  Fabric fewer = plan->fabric;
  fewer.disconnect(plan->graph.endpoints_at(SwitchId{5}).back().port);
  EXPECT_GT(plan->layer_count, 1U);
  EXPECT_EQ(make_plan(fewer, path_sl)->tables.path_sls.by_groups, plan->tables.path_sls.by_groups);
}

TEST(Plan, TheDefaultProtectsClientsOnAnySl) { EXPECT_EQ(routed("ring:16")->layer_count, 1U); }

TEST(Plan, ARejectedRoutingGivesWayToTheEscapeTree) {
  const Solve without_sl2vl = [](const RoutedFabric& seen, const PlanRequest& request,
                                 Method method, const Past& past) {
    Plan plan = solve(seen, request, method, past);
    plan.tables.sl2vl = {};
    return plan;
  };
  const auto plan = checked_plan(RoutedFabric(generate_fabric("ring:6")), {}, {}, without_sl2vl);
  EXPECT_THAT(errors_of(*plan), Contains(HasSubstr("credit loop")));
  EXPECT_EQ(plan->diagnostics.method, Method::EscapeTree);
  EXPECT_TRUE(check(plan->fabric, plan->graph, plan->tables, {}).sound());
  EXPECT_FALSE(make_plan(plan->fabric, {}, plan.get())->repaired());
}

TEST(Plan, TheAdviceToRebalanceDoesNotDependOnTheLmc) {
  const auto plan = routed("fattree:8x4 hosts=4 lmc=4");
  EXPECT_FALSE(without_cable(*plan, start_of(*plan, LinkId{0}))->diagnostics.rebalance_advised);
}

TEST(Repair, MovesOnlyRoutesThatCrossedTheCable) {
  const auto plan = routed("fattree:8x4 hosts=4");
  for (const LinkId cut : plan->graph.links.ids()) {
    const auto after = without_cable(*plan, start_of(*plan, cut));
    ASSERT_TRUE(after->repaired());
    for (const Endpoint& to : plan->graph.endpoints) {
      for (const SwitchId from : plan->graph.switches.ids()) {
        if (!to.is_host() || plan->graph.switches[from].host_count == 0) continue;
        bool crossed = false;
        for (SwitchId at = from; at != to.at;) {
          const LinkId link =
              plan->graph.switches[at].link_at[plan->tables.forwarding.at(at, to.base_lid)];
          crossed = crossed || link == cut || plan->graph.links[link].reverse == cut;
          at = plan->graph.links[link].to;
        }
        ASSERT_EQ(crossed, after->tables.forwarding.at(from, to.base_lid) !=
                               plan->tables.forwarding.at(from, to.base_lid));
      }
    }
  }
}

// The routes to switches lean on the escape tree, so losing one of its cables is the worst case.
TEST(Repair, ACableOfTheEscapeTreeMovesLittleMoreThanItsOwnRoutes) {
  const auto plan = routed("fattree3:12 hosts=3 cut=3 dead=1");
  const EscapeTree& escape_tree = plan->routing.layering.escape_trees.front();
  const auto entries = plan->graph.switches.size() * plan->graph.endpoints.size();
  for (const LinkId cut : plan->graph.links.ids()) {
    if (escape_tree.contains[cut] == 0 || plan->graph.links[cut].reverse < cut ||
        raw(cut) % 3 != 0) {
      continue;
    }
    const auto after = without_cable(*plan, start_of(*plan, cut));
    EXPECT_TRUE(after->repaired());
    EXPECT_LT(after->diagnostics.transition.changes.moved, entries / 100) << raw(cut);
  }
}

TEST(Repair, PullingADrainedSwitchMovesNoRouteBetweenHosts) {
  const auto plan = routed("fattree3:6 hosts=3 tangle=1");
  for (const SwitchId sw : plan->graph.switches.ids()) {
    if (plan->graph.switches[sw].host_count > 0) continue;
    std::vector<PortRef> cables;
    for (const LinkId link : plan->graph.links_from(sw)) cables.push_back(start_of(*plan, link));
    const auto drained =
        make_plan(plan->fabric, {.avoided = avoidable_cables(plan->fabric, cables)}, plan.get());
    Fabric fabric = plan->fabric;
    for (const PortRef end : cables) fabric.disconnect(end);
    const auto pulled = make_plan(fabric, {}, drained.get());
    for (const Endpoint& to : hosts_by_name(fabric, pulled->graph)) {
      for (const Endpoint& from : hosts_by_name(fabric, pulled->graph)) {
        for (SwitchId at = from.at; at != to.at;) {
          const PortNumber port = drained->tables.forwarding.at(at, to.base_lid);
          ASSERT_EQ(pulled->tables.forwarding.at(at, to.base_lid), port) << raw(sw);
          at = plan->graph.links[plan->graph.link_at(at, port)].to;
        }
      }
    }
  }
}

TEST(Repair, AHostMayTakeThePortOfALostCable) {
  const auto plan = routed("torus:4x4 hosts=2");
  for (const LinkId cut : plan->graph.links_from(SwitchId{0})) {
    const PortRef host = plan->graph.endpoints_at(plan->graph.links[cut].to).back().port;
    Fabric fabric = plan->fabric;
    fabric.disconnect(host);
    fabric.disconnect(start_of(*plan, cut));
    fabric.connect(host, start_of(*plan, cut));
    const auto after = make_plan(fabric, {}, plan.get());
    EXPECT_TRUE(after->repaired());
    EXPECT_THAT(errors_of(*after), testing::IsEmpty());
  }
}

}  // namespace
}  // namespace osmlash
