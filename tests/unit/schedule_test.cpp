#include <gmock/gmock.h>

#include "fabric/generate/generate.h"
#include "routing/route.h"
#include "routing/schedule/search.h"
#include "routing/schedule/tree_walk.h"
#include "tests/unit/random_history.h"
#include "tests/unit/random_tables.h"
#include "tests/unit/sketch.h"
#include "tests/unit/updates.h"

namespace osmlash {
namespace {

using testing::IsEmpty;
using testing::MatchesRegex;

// A letter for each step: Tables, Entries, Lanes, Multicast, Activate, SLs.
std::string letters_of(const ProvedSchedule& schedule) {
  std::string letters;
  for (const Step& step : schedule.steps) letters += std::string_view("TELMAS").at(step.index());
  return letters;
}

NodeId node_named(const Fabric& fabric, std::string_view name) {
  return static_cast<NodeId>(std::ranges::find(fabric.nodes, name, &Node::name) -
                             fabric.nodes.begin());
}

TablesInForce stock_tables(const Plan& plan) {
  TablesInForce in_force{{shortest_path_tables(plan.graph), {}, {}, {}}};
  for (const SwitchId sw : plan.graph.switches.ids()) in_force.unknown_sl2vl.push_back(sw);
  return in_force;
}

TEST(Schedule, ADeadSwitchThatBreaksTheEscapeTreeTakesNoWorkingRouteAway) {
  for (const auto& [shape, name] : {std::pair{"fattree3:8 hosts=4 cut=3 dead=1 seed=3", "switch32"},
                                    {"fattree3:8 hosts=4 cut=5 dead=1 tangle=1 seed=3", "switch34"},
                                    {"fattree3:10 hosts=5 cut=2 dead=2 seed=1", "switch51"},
                                    {"torus:8x8 hosts=2 seed=3", "switch4"},
                                    {"random:64x4 hosts=2 seed=2", "switch10"}}) {
    SCOPED_TRACE(shape);
    Fabric fabric = generate_fabric(shape);
    const auto whole = checked_plan(fabric, {});
    switch_off(fabric, node_named(fabric, name));
    const ProvedSchedule schedule =
        schedule_between(*whole, *checked_plan(fabric, {}, whole.get()));
    EXPECT_THAT(schedule.withdrawn, IsEmpty());
    EXPECT_THAT(schedule.refutations, IsEmpty());
    EXPECT_FALSE(schedule.breaks_old_loops);
  }
}

// A's host is reached from C over B, and then over D and E. D must turn first, or C and D would
// pass packets to each other.
TEST(Schedule, ASwitchTurnsOnlyAfterTheOneThatItWillSendTo) {
  const SwitchGraph ring(sketch("AB BC CD DE EA a b c d e"));
  const Lid lid = ring.endpoints_at(switch_named('A')).back().base_lid;
  const auto port = [&](const char* name) { return ring.links[link_named(ring, name)].from_port; };
  Routing goal = route(ring, {2});
  ForwardingTables old = goal.forwarding;
  old.at(switch_named('D'), lid) = port("DC");
  goal.forwarding.at(switch_named('C'), lid) = port("CD");
  PartialSchedule schedule(ring, old, {});
  Layering during = goal.layering;
  schedule_entries(schedule, during, goal, {}, 1);
  std::vector<Batch> batches;
  for (const Step& step : schedule.steps) batches.push_back(std::get<WriteEntries>(step).batch);
  EXPECT_THAT(batches, testing::ElementsAre(Batch{{switch_named('D'), lid, port("DE")}},
                                            Batch{{switch_named('C'), lid, port("CD")}}));
}

TEST(Schedule, TheGapInARingMovesOneCableAtATime) {
  const SwitchGraph ring(sketch("AB BC CD DE EA"));
  const auto without = [&](const char* gap) {
    EscapeTree tree{IdVector<LinkId, std::uint8_t>(ring.links.size(), 1)};
    tree.remove(ring, link_named(ring, gap));
    return tree;
  };
  EXPECT_EQ(next_tree(ring, without("AB"), without("CD")), without("BC"));
  EXPECT_EQ(next_tree(ring, without("BC"), without("CD")), without("CD"));
}

TEST(Schedule, RoutesMoveAsideWhereFaultsLeaveNoTreeThatSuitsThem) {
  RandomHistory history(479, RandomHistory::Size::Small);
  for (unsigned update = 0; update < 2; ++update) history.advance();
  EXPECT_THAT(schedule_between(*history.old, *history.plan).withdrawn, IsEmpty());
}

TEST(Schedule, ADrainThatTakesNoRouteAwayCanBeUndone) {
  const Fabric fabric = generate_fabric("ring:12 hosts=1");
  const auto whole = checked_plan(fabric, {8, Clients::PathSl});
  unsigned undone = 0;
  for (const Link& link : whole->graph.links) {
    if (link.from > link.to) continue;
    PlanRequest request = whole->request;
    request.avoided = {{whole->graph.switches[link.from].node, link.from_port}};
    const auto drained = checked_plan(fabric, request, whole.get());
    if (!schedule_between(*whole, *drained).withdrawn.empty()) continue;
    EXPECT_THAT(schedule_between(*drained, *whole).withdrawn, IsEmpty());
    ++undone;
  }
  EXPECT_GT(undone, 0U);
}

TEST(Schedule, NothingIsSentIfNothingChanges) {
  const auto plan = checked_plan(generate_fabric("torus:5x5 hosts=1"), {});
  EXPECT_EQ(letters_of(schedule_between(*plan, *plan)), "");
}

TEST(Schedule, AFabricWithoutTrafficGetsEachTableAtOnce) {
  const auto plan = checked_plan(generate_fabric("ring:9 hosts=1"), {8, Clients::PathSl});
  TablesInForce off = stock_tables(*plan);
  off.tables.forwarding = ForwardingTables(plan->graph);
  for (const LinkId link : plan->graph.links.ids()) off.inactive.push_back(link);
  const ProvedSchedule schedule = schedule_update(off, *plan, nullptr);
  EXPECT_EQ(letters_of(schedule), "LSTM");
  EXPECT_FALSE(schedule.outdates_connections);
}

TEST(Schedule, OneVlNeedsNoKnowledgeOfTheSl2VlTables) {
  const auto plan = checked_plan(generate_fabric("fattree:4x2"), {});
  TablesInForce in_force = stock_tables(*plan);
  in_force.tables = plan->tables;
  EXPECT_EQ(letters_of(schedule_update(in_force, *plan, nullptr)), "");
}

TEST(Schedule, LanesComeFirstToMoreVlsAndLastToFewer) {
  const Fabric fabric = generate_fabric("torus:6x6 hosts=1");
  const auto one = checked_plan(fabric, {1});
  const auto two = checked_plan(fabric, {2});
  EXPECT_THAT(letters_of(schedule_between(*one, *two)), MatchesRegex("M?LE+M?"));
  EXPECT_THAT(letters_of(schedule_between(*two, *one)), MatchesRegex("M?E+LM?"));
}

TEST(Schedule, ANewSwitchGetsTheLanesInForceBeforeItIsActive) {
  const Fabric whole = generate_fabric("torus:6x6 hosts=1");
  Fabric part = whole;
  switch_off(part, node_named(part, "switch7"));
  const auto two = checked_plan(part, {2});
  const auto one = checked_plan(whole, {1});
  const ProvedSchedule schedule = schedule_between(*two, *one);
  ASSERT_THAT(letters_of(schedule), MatchesRegex("M?LE*AE+LM"));
  const auto& first = std::get<WriteSl2Vl>(schedule.steps[letters_of(schedule).find('L')]).sl2vl;
  const SwitchId sw = one->graph.switch_of[node_named(whole, "switch7")];
  const std::uint32_t link = one->graph.switches[sw].first_link;
  const PortNumber in = one->graph.links[LinkId{link}].from_port;
  const PortNumber out = one->graph.links[LinkId{link + 1}].from_port;
  EXPECT_EQ(first.switches[sw].at(PortNumber{0}, out)[Sl{0}], Vl{0});
  EXPECT_EQ(first.switches[sw].at(in, out)[Sl{0}], Vl{1});
  EXPECT_THAT(schedule.withdrawn, IsEmpty());
}

TEST(Schedule, GoesFromPathSlToAnySlAndBack) {
  const Fabric fabric = generate_fabric("torus:6x6 hosts=2");
  const auto any = checked_plan(fabric, {});
  const auto path = checked_plan(fabric, {8, Clients::PathSl});
  ASSERT_GT(path->layer_count, 1U);
  const ProvedSchedule there = schedule_between(*path, *any);
  const ProvedSchedule back = schedule_between(*any, *path);
  for (const ProvedSchedule* schedule : {&there, &back}) {
    EXPECT_THAT(letters_of(*schedule), MatchesRegex("ME+LSE+M"));
    EXPECT_THAT(schedule->withdrawn, IsEmpty());
  }
  EXPECT_FALSE(there.outdates_connections);
  EXPECT_TRUE(back.outdates_connections);
}

TEST(Schedule, OldLoopsAreBrokenWithTurnsThatAreInUse) {
  const auto plan = checked_plan(generate_fabric("ring:12 hosts=1"), {1});
  const ProvedSchedule schedule = schedule_update(stock_tables(*plan), *plan, nullptr);
  EXPECT_TRUE(schedule.breaks_old_loops);
  EXPECT_THAT(schedule.withdrawn, IsEmpty());
}

// Each spine is reached from the others through another leaf, so its LID has no other way.
TEST(Schedule, TheLastResortWithdrawsOnlyTheLidsThatClash) {
  const auto plan = checked_plan(generate_fabric("fattree:6x3"), {});
  const ProvedSchedule schedule = schedule_update(stock_tables(*plan), *plan, nullptr);
  EXPECT_THAT(schedule.refutations, IsEmpty());
  EXPECT_THAT(schedule.withdrawn, testing::Not(IsEmpty()));
  for (const Endpoint& end : plan->graph.endpoints) {
    if (plan->graph.switches[end.at].host_count == 0) continue;
    EXPECT_THAT(schedule.withdrawn, testing::Not(testing::Contains(end.base_lid)));
  }
}

TEST(Schedule, AnotherManagersGroupsLeaveTheirCablesFirst) {
  const auto plan = checked_plan(generate_fabric("fattree:4x2"), {});
  TablesInForce in_force{plan->tables};
  MulticastTree& foreign = in_force.tables.multicast.front();
  for (const Link& link : plan->graph.links) foreign.ports[link.from].push_back(link.from_port);
  const ProvedSchedule schedule = schedule_update(in_force, *plan, nullptr);
  EXPECT_EQ(letters_of(schedule), "M");
  EXPECT_TRUE(schedule.breaks_old_loops);
}

TEST(Schedule, AnUnreadableSwitchIsWrittenOnlyWhenNoRouteNeedsIt) {
  const Fabric fabric = generate_fabric("fattree:4x3");
  const auto old = checked_plan(fabric, {});
  const NodeId spine = node_named(fabric, "switch5");
  const SwitchId sw = old->graph.switch_of[spine];
  PlanRequest request;
  for (const LinkId link : old->graph.links_from(sw)) {
    request.avoided.push_back({spine, old->graph.links[link].from_port});
  }
  request.avoided.pop_back();
  const auto plan = checked_plan(fabric, request, old.get());
  TablesInForce in_force = left_by(*old, *plan);
  in_force.unknown_forwarding = {sw};
  const ProvedSchedule schedule = schedule_update(in_force, *plan, nullptr);
  EXPECT_THAT(letters_of(schedule), MatchesRegex("M?E+TM?"));
  for (const Step& step : schedule.steps) {
    if (const auto* entries = std::get_if<WriteEntries>(&step)) {
      EXPECT_EQ(std::ranges::count(entries->batch, sw, &EntryWrite::at), 0);
    }
  }
}

TEST(ForwardingTables, AWriteToASharedCopyLeavesTheOtherAlone) {
  const SwitchGraph graph(ring_with_hosts(3, 1));
  ForwardingTables first(graph);
  ForwardingTables second = first.shared();
  const ForwardingTables third = first.shared();
  second.at(SwitchId{1}, Lid{2}) = PortNumber{1};
  first.at(SwitchId{1}, Lid{2}) = PortNumber{2};
  EXPECT_EQ(second.at(SwitchId{1}, Lid{2}), PortNumber{1});
  EXPECT_EQ(third.at(SwitchId{1}, Lid{2}), no_port);
}

}  // namespace
}  // namespace osmlash
