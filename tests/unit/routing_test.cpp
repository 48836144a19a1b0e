// The parts of routing/, each on a fabric small enough to draw.
#include <gmock/gmock.h>

#include "routing/passes/fit.h"
#include "routing/passes/seeding.h"
#include "routing/paths/balanced.h"
#include "routing/paths/shortest_path_dag.h"
#include "routing/repair/orphans.h"
#include "routing/repair/repair.h"
#include "routing/route.h"
#include "tests/unit/sketch.h"

namespace osmlash {
namespace {

using testing::ElementsAre;

//    A --- B
//   /       \      a host on each switch
//  E -- D -- C
constexpr const char* five_ring = "AB BC CD DE EA a b c d e";

//   C   D
//   |\ /|
//   | X |          two hosts on each of A and B
//   |/ \|
//   A   B
constexpr const char* two_spines = "AC AD BC BD a a b b";

struct Drawn {
  explicit Drawn(const char* words) : fabric(sketch(words)) {}

  LinkId link(std::string_view name) const { return link_named(graph, name); }
  Lid host_on(char name) const { return first_host_lid(graph, switch_named(name)); }
  // The switches that a packet passes, as in "ABC".
  std::string way(const ForwardingTables& forwarding, char from, Lid to) const {
    std::string passed{from};
    for (LinkId next{}; passed.size() < 10;
         passed += static_cast<char>('A' + raw(graph.links[next].to))) {
      const SwitchId at = switch_named(passed.back());
      if ((next = graph.link_at(at, forwarding.at(at, to))) == no_link) break;
    }
    return passed;
  }
  // Adds the turns around the ring in order, and gives whether each was taken.
  std::vector<bool> go_round(ChannelDependencyGraph& cdg, LayerSet layers) const {
    std::vector<bool> taken;
    for (const std::string_view turn : {"ABC", "BCD", "CDE", "DEA", "EAB"}) {
      taken.push_back(cdg.try_add(link(turn), link(turn.substr(1)), layers));
    }
    return taken;
  }

  Fabric fabric;
  SwitchGraph graph{fabric};
  Network network{graph};
};

TEST(Model, DistancesGoTheShorterWayRound) {
  EXPECT_THAT(Drawn(five_ring).network.distances.from(switch_named('A')),
              ElementsAre(0, 1, 2, 2, 1));
  EXPECT_EQ(Drawn("AB CD").network.distances.between(switch_named('A'), switch_named('C')),
            unreachable);
}

TEST(Model, ASinkTreeLeavesOutSwitchesOnAForwardingLoop) {
  const Drawn ring(five_ring);
  const auto port = [&](std::string_view name) {
    return ring.graph.links[ring.link(name)].from_port;
  };
  const std::vector column{PortNumber{0}, port("BA"), port("CD"), port("DC"), port("EA")};
  TreeReader reader(ring.graph);
  EXPECT_THAT(reader.read(column, switch_named('A')).branches(),
              testing::UnorderedElementsAre(switch_named('B'), switch_named('E')));
}

TEST(Cdg, RefusesOnlyTheTurnThatClosesACycleOnOneVl) {
  const Drawn ring(five_ring);
  ChannelDependencyGraph cdg(ring.network, LayerScheme::with_entry_vl(2),
                             std::vector(2, LinkRanks(ring.graph.links.size())));
  EXPECT_THAT(ring.go_round(cdg, only(0)), ElementsAre(true, true, true, true, false));
  EXPECT_EQ(cdg.refusing(ring.link("EA"), ring.link("AB")), only(0));
  EXPECT_TRUE(cdg.try_add(ring.link("EA"), ring.link("AB"), only(1)));
  EXPECT_THAT(ring.go_round(cdg, only(1)), ElementsAre(true, true, true, false, true));

  cdg.keep_only(TurnLayers(ring.network.turns.size()));
  EXPECT_TRUE(cdg.try_add(ring.link("EA"), ring.link("AB"), only(0)));
}

TEST(Cdg, AFirstTurnOffTheEntryVlIsNoDependency) {
  const Drawn ring(five_ring);
  const Paths paths = select_balanced_paths(ring.network);
  Layers one = Layers::empty(paths, LayerScheme::one_vl());
  Layers two = Layers::empty(paths, LayerScheme::with_entry_vl(1));
  EXPECT_GT(seed_layer(paths, one), 0);
  EXPECT_EQ(seed_layer(paths, two), 0);
}

TEST(Cdg, AnEscapeTreeReconnectsAndIsPrunedForMulticast) {
  const Drawn ring(five_ring);
  EscapeTree tree{IdVector<LinkId, std::uint8_t>(ring.graph.links.size())};
  const auto avoid_ab = [&](std::span<const Turn> turns) {
    return std::ranges::none_of(turns, [&](Turn turn) { return turn.second == ring.link("AB"); });
  };
  const auto ab_second = [&](LinkId link) {
    return link == ring.link("AE") ? 0 : link == ring.link("AB") ? 1 : 2;
  };
  EXPECT_TRUE(tree.reconnect(ring.graph, ab_second, avoid_ab));
  EXPECT_EQ(std::ranges::count(tree.contains, 1), 8);
  EXPECT_EQ(tree.contains[ring.link("AB")], 0);

  const std::vector members{ring.graph.endpoints_at(switch_named('C')).back(),
                            ring.graph.endpoints_at(switch_named('E')).back()};
  std::vector<std::size_t> copies;
  for (const auto& ports : tree.multicast_ports(ring.graph, members))
    copies.push_back(ports.size());
  EXPECT_THAT(copies, ElementsAre(0, 0, 2, 2, 2));
}

TEST(Paths, TheShortestPathDagLeadsOnlyOutward) {
  const Drawn tree(two_spines);
  ShortestPathDag dag(tree.graph, tree.network.distances);
  dag.set_root(switch_named('A'));
  EXPECT_THAT(dag.at_distance(1), ElementsAre(switch_named('C'), switch_named('D')));
  ASSERT_EQ(dag.steps_from(switch_named('C')).size(), 1U);
  EXPECT_EQ(dag.steps_from(switch_named('C')).front().link, tree.link("CB"));
}

TEST(Paths, BalancingGivesEachHostItsOwnSpine) {
  const Drawn tree(two_spines);
  const Paths paths = select_balanced_paths(tree.network);
  EXPECT_THAT(paths.loads.counts().on_link, testing::Each(2));
  EXPECT_EQ(paths.stretch(), 1);
}

TEST(Passes, OneVlCostsARingADetourAndTwoDoNot) {
  const Drawn ring(five_ring);
  for (const unsigned vls : {1U, 2U}) {
    Paths paths = select_balanced_paths(ring.network);
    EXPECT_EQ(fit_into_layers(paths, vls, Clients::AnySl).scheme.vl_count(), vls);
    EXPECT_EQ(paths.stretch() > 1, vls == 1);
  }
}

TEST(RepairParts, OrphansAreTheSwitchesBehindTheBreak) {
  const Drawn ring(five_ring);
  const Routing routing = route(ring.graph, {2});
  const Link& cut = ring.graph.links[ring.link("BA")];
  Orphans orphans(ring.graph);
  orphans.find(routing.forwarding.toward(ring.host_on('A')), switch_named('A'),
               {{{cut.from, cut.from_port, cut.to}}});
  EXPECT_THAT(orphans.all(), ElementsAre(switch_named('B'), switch_named('C')));
}

TEST(RepairParts, OnlyOrphansGoTheOtherWayRound) {
  const Drawn ring(five_ring);
  Fabric cut = ring.fabric;
  cut.disconnect({NodeId{0}, PortNumber{1}});
  const Routing repaired = repair(SwitchGraph(cut), ring.graph, route(ring.graph, {2}));
  EXPECT_EQ(ring.way(repaired.forwarding, 'B', ring.host_on('A')), "BCDEA");
  EXPECT_EQ(ring.way(repaired.forwarding, 'B', ring.host_on('D')), "BCD");
}

}  // namespace
}  // namespace osmlash
