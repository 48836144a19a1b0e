// The tables follow from the baseline and from what is down, whatever happened before.
#include "controller/state_document.h"
#include "engine/stored_baseline.h"
#include "engine/succession.h"
#include "fabric/dice.h"
#include "tests/unit/plans.h"

namespace osmlash {
namespace {

std::string as_stored(const Plan& plan) { return encode({1, {}, plan.baseline, {}}); }

class AnyShape : public testing::TestWithParam<const char*> {
 protected:
  std::unique_ptr<Plan> first = routed(GetParam());
  const SwitchGraph& graph = first->graph;

  static std::unique_ptr<Plan> next(const Fabric& fabric, const Plan& previous) {
    auto plan = make_plan(fabric, {}, &previous);
    EXPECT_TRUE(plan->repaired());
    EXPECT_THAT(errors_of(*plan), testing::IsEmpty());
    EXPECT_EQ(plan->diagnostics.transition.withdrawn_lids, 0U);
    return plan;
  }
  std::unique_ptr<Plan> after_cuts(std::initializer_list<std::uint32_t> links) const {
    auto plan = next(first->fabric, *first);
    for (const std::uint32_t link : links) {
      Fabric fabric = plan->fabric;
      fabric.disconnect(start_of(*first, LinkId{link}));
      plan = next(fabric, *plan);
    }
    return plan;
  }
};

INSTANTIATE_TEST_SUITE_P(Baseline, AnyShape,
                         testing::Values("fattree3:4 hosts=3 aggregation=1 tangle=1 trunk=2",
                                         "torus:4x4 hosts=2", "dragonfly:3x1 hosts=2 lmc=1"));

TEST_P(AnyShape, TheOrderOfFaultsDoesNotMatter) {
  const auto one_way = after_cuts({0, 17, 31});
  EXPECT_TRUE(one_way->tables.forwarding == after_cuts({31, 0, 17})->tables.forwarding);
  EXPECT_TRUE(next(first->fabric, *one_way)->tables.forwarding == first->tables.forwarding);
}

TEST_P(AnyShape, EverySwitchGoesAndReturnsWithoutALoopOrATrace) {
  for (const Switch& sw : graph.switches) {
    Fabric fabric = first->fabric;
    remove_node(fabric, sw.node);
    EXPECT_TRUE(next(first->fabric, *next(fabric, *first))->tables.forwarding ==
                first->tables.forwarding);
  }
}

TEST_P(AnyShape, NothingIsForgottenWhileOneSwitchIsAllInSight) {
  Fabric alone = first->fabric;
  for (const Switch& sw : std::span(graph.switches).subspan(1)) remove_node(alone, sw.node);
  EXPECT_TRUE(next(first->fabric, *next(alone, *first))->tables.forwarding ==
              first->tables.forwarding);
}

TEST_P(AnyShape, AReplacementTakesOverItsPredecessorsRoutes) {
  Fabric fabric = first->fabric;
  const Endpoint host = hosts_by_name(fabric, graph).back();
  const NodeId sw = graph.switches[host.at].node;
  fabric.nodes[sw].guid = Guid{UINT64_MAX};
  fabric.port(host.port).lid = Lid{4096};
  const auto plan = next(fabric, *first);
  for (const Endpoint& end : graph.endpoints) {
    for (const SwitchId old : graph.switches.ids()) {
      // The routes to the first switch follow the escape tree.
      if (fabric.port(end.port).lid == plan->graph.endpoints.front().base_lid) continue;
      EXPECT_EQ(plan->tables.forwarding.at(plan->graph.switch_of[graph.switches[old].node],
                                           fabric.port(end.port).lid),
                first->tables.forwarding.at(old, end.base_lid));
    }
  }
}

TEST_P(AnyShape, HostsThatComeAndGoMoveNoOtherRoute) {
  const std::vector<Endpoint> hosts = hosts_by_name(first->fabric, graph);
  Fabric fabric = first->fabric;
  for (const std::size_t late : {0U, 3U, 7U}) fabric.disconnect(hosts[late].port);
  auto plan = without_cable(*make_plan(fabric, {}), start_of(*first, LinkId{5}));
  fabric = plan->fabric;
  for (const std::size_t toggled : {3U, 9U, 0U, 3U, 7U, 9U, 3U}) {
    const PortRef port = hosts[toggled].port;
    fabric.port(port).peer ? fabric.disconnect(port)
                           : fabric.connect(port, *first->fabric.port(port).peer);
    plan = next(fabric, *plan);
    EXPECT_EQ(moved(*plan), 0U) << toggled;
  }
}

TEST_P(AnyShape, ARestartMovesNothingWithTheStoredFileOrWithout) {
  const auto before = after_cuts({0, 17});
  const auto resumed = updated(*before, decode_state(as_stored(*before)).baseline);
  EXPECT_TRUE(resumed->tables.forwarding == before->tables.forwarding);
  EXPECT_TRUE(next(first->fabric, *resumed)->tables.forwarding == first->tables.forwarding);

  const auto adopted = updated(*before, succeed(*before, {}, {before->tables.forwarding}).baseline);
  EXPECT_TRUE(adopted->tables.forwarding == before->tables.forwarding);
  EXPECT_EQ(adopted->routing.layering.escape_trees, before->routing.layering.escape_trees);
}

TEST_P(AnyShape, ARebalanceHasASafeOrder) {
  const auto before = after_cuts({0, 17, 31});
  const auto plan = updated(*before, nullptr);
  EXPECT_GT(moved(*plan), 0U);
  EXPECT_THAT(plan->diagnostics.transition.batch_sizes, testing::Not(testing::IsEmpty()));
}

TEST_P(AnyShape, ABootInWavesEndsAsIfRoutedWhole) {
  std::vector<NodeId> absent;
  for (const NodeId node : first->fabric.nodes.ids()) absent.push_back(node);
  Dice(1).shuffle(absent);
  std::unique_ptr<Plan> plan;
  for (Past past{.phase = Phase::JustStarted}; !absent.empty(); past.baseline = plan->baseline) {
    absent.resize(absent.size() - std::min(absent.size(), first->fabric.nodes.size() / 4 + 1));
    Fabric fabric = first->fabric;
    for (const NodeId node : absent) remove_node(fabric, node);
    plan = checked_plan(RoutedFabric(fabric), {}, past);
  }
  EXPECT_TRUE(plan->tables.forwarding == first->tables.forwarding);
}

TEST(Baseline, ARunningFabricIsOnlyAdvisedToRebalanceWhenItGrows) {
  const auto full = routed("torus:5x5 hosts=3");
  Fabric early = full->fabric;
  for (const SwitchId sw : full->graph.switches.ids())
    early.disconnect(full->graph.endpoints_at(sw).back().port);
  const auto grown = make_plan(full->fabric, {}, make_plan(early, {}).get());
  EXPECT_EQ(moved(*grown), 0U);
  EXPECT_TRUE(grown->diagnostics.rebalance_advised);
  EXPECT_FALSE(without_cable(*full, full->graph.endpoints[1].port)->diagnostics.rebalance_advised);
}

TEST(Baseline, ANewCableIsPutToUseAndAnAbsentOneStaysKnown) {
  const auto whole = routed("fattree:8x4 hosts=8");
  Fabric fabric = whole->fabric;
  fabric.disconnect(start_of(*whole, LinkId{3}));
  auto plan = without_cable(*make_plan(fabric, {}), start_of(*whole, LinkId{30}));
  fabric = whole->fabric;
  fabric.disconnect(start_of(*whole, LinkId{30}));
  plan = make_plan(fabric, {}, plan.get());
  EXPECT_GT(moved(*plan), 0U);
  EXPECT_EQ(plan->baseline->graph.links.size(), whole->graph.links.size());
  EXPECT_EQ(make_plan(whole->fabric, {}, plan.get())->baseline, plan->baseline);
}

TEST(Adoption, TablesWithACreditLoopAreNotKept) {
  const auto plan = routed("ring:6 hosts=1");
  const Succession found = succeed(*plan, {.max_vls = 1}, {plan->tables.forwarding});
  EXPECT_EQ(found.not_adopted, NotAdoptable::Reason::CreditLoop);
  EXPECT_EQ(found.baseline, nullptr);
}

TEST(Adoption, AStoredBaselineGivesWayToNewerTables) {
  const auto old = routed("fattree:8x4 hosts=4");
  PlanRequest reordered;
  reordered.tree.order = {
      old->fabric.port(hosts_by_name(old->fabric, old->graph).back().port).guid};
  const auto newer = make_plan(old->fabric, reordered);
  const SharedBaseline kept = succeed(*old, {}, {newer->tables.forwarding}, old.get()).baseline;
  EXPECT_NE(kept, old->baseline);
  EXPECT_EQ(moved(*updated(*newer, kept)), 0U);
}

TEST(StoredBaseline, GivesARestartTheSlsOfARepairedRouting) {
  const auto first = routed("torus:8x8 hosts=1", path_sl);
  const auto repaired = without_cable(*first, start_of(*first, LinkId{7}), path_sl);
  ASSERT_FALSE(make_plan(repaired->fabric, path_sl)->tables.path_sls == repaired->tables.path_sls);

  const auto resumed = updated(*repaired, decode_state(as_stored(*repaired)).baseline, path_sl);
  EXPECT_TRUE(resumed->tables.path_sls == repaired->tables.path_sls);
  EXPECT_TRUE(resumed->tables.forwarding == repaired->tables.forwarding);
}

TEST(StoredBaseline, DamageIsNoticed) {
  const std::string bytes = as_stored(*routed("ring:9 hosts=1", path_sl));
  for (std::size_t at = 0; at < bytes.size(); at += at < 40 ? 1 : 97) {
    std::string flipped = bytes;
    flipped[at] ^= 0x10;
    EXPECT_ANY_THROW(decode_state(flipped)) << at;
    EXPECT_ANY_THROW(decode_state(bytes.substr(0, at))) << at;
  }
  EXPECT_ANY_THROW(require_stored_size(bytes, std::uintmax_t{1} << 29));
}

}  // namespace
}  // namespace osmlash
