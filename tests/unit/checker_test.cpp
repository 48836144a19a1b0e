#include "verify/checker.h"

#include <gmock/gmock.h>

#include "tests/unit/oracle.h"
#include "tests/unit/random_tables.h"

namespace osmlash {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

void expect_true_loop(const Verdict& verdict, const OracleVerdict& truth) {
  for (std::size_t i = 0; i < verdict.loop.size(); ++i) {
    const LoopStep& held = verdict.loop[i];
    const LoopStep& wanted = verdict.loop[(i + 1) % verdict.loop.size()];
    const auto wait = truth.waits.find({{held.link, held.vl}, {wanted.link, wanted.vl}});
    ASSERT_NE(wait, truth.waits.end());
    const LidPair pair = held.pair.value_or(LidPair{Lid{0}, held.mlid.value_or(Lid{0})});
    EXPECT_THAT(wait->second, Contains(std::pair(pair.source, pair.destination)));
  }
}

TEST(Checker, CheckingAgainFindsWhatAChangedEntryBreaks) {
  unsigned still_sound = 0, broken = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    const RandomTables random(seed);
    RoutedFabric before(random.fabric);
    before.tables = random.tables;
    const Verdict earlier = check(before.fabric, before.graph, before.tables, random.traffic);
    if (!earlier.sound() || before.graph.links.empty() || before.graph.endpoints.empty()) continue;
    RoutedFabric after = before;
    const Link& link = before.graph.links.at(seed % before.graph.links.size());
    const Lid lid = before.graph.endpoints.at(seed / 3 % before.graph.endpoints.size()).base_lid;
    after.tables.forwarding.at(link.from, lid) = link.from_port;
    const bool truth =
        brute_force_check(after.fabric, after.graph, after.tables, random.traffic).sound();
    ASSERT_EQ(check_again(after, random.traffic, before, earlier).sound(), truth) << seed;
    ++(truth ? still_sound : broken);
  }
  EXPECT_GT(std::min(still_sound, broken), 20U);
}

TEST(Checker, CheckingAgainFindsWhatACutBreaks) {
  unsigned still_sound = 0, broken = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    const RandomTables random(seed);
    RoutedFabric before(random.fabric);
    before.tables = random.tables;
    const Verdict earlier = check(before.fabric, before.graph, before.tables, random.traffic);
    if (!earlier.sound() || before.graph.links.empty()) continue;
    const Link& gone = before.graph.links.at(seed % before.graph.links.size());
    Fabric cut = random.fabric;
    cut.disconnect({before.graph.switches[gone.from].node, gone.from_port});
    RoutedFabric after(std::move(cut));
    after.tables = random.tables;
    const Verdict again = check_again(after, random.traffic, before, earlier);
    const Verdict afresh = check(after.fabric, after.graph, after.tables, random.traffic);
    ASSERT_EQ(again.sound(), afresh.sound()) << seed;
    ++(afresh.sound() ? still_sound : broken);
    if (!afresh.sound()) continue;
    const auto covers = [](std::uint64_t carried, std::uint64_t made) {
      return (made & ~carried) == 0;
    };
    ASSERT_TRUE(std::ranges::equal(again.proof->dependencies, afresh.proof->dependencies, covers))
        << seed;
  }
  EXPECT_GT(std::min(still_sound, broken), 20U);
}

// --gtest_repeat goes on to further seeds.
TEST(Checker, AgreesWithBruteForceOnRandomTables) {
  static unsigned seed = 0;
  unsigned sound = 0, looping = 0, losing = 0, dropping = 0;
  for (const unsigned last = seed + 1000; seed < last && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const RandomTables random(seed);
    const auto& [fabric, graph, tables, traffic] = random;
    const OracleVerdict truth = brute_force_check(fabric, graph, tables, traffic);
    const Verdict verdict = check(fabric, graph, tables, traffic);
    EXPECT_EQ(verdict.lost_pairs, truth.lost_pairs);
    EXPECT_EQ(verdict.dropped_turns, truth.dropping_ports.size());
    EXPECT_EQ(verdict.vls_used, truth.vls_used);
    EXPECT_EQ(!verdict.loop.empty(), truth.has_loop);
    EXPECT_EQ(describe(fabric, graph, verdict).empty(), truth.sound());
    expect_true_loop(verdict, truth);
    sound += truth.sound() ? 1 : 0;
    looping += truth.has_loop ? 1 : 0;
    losing += truth.lost_pairs > 0 ? 1 : 0;
    dropping += truth.dropping_ports.empty() ? 0 : 1;
  }
  EXPECT_THAT((std::array{sound, looping, losing, dropping}), Each(testing::Gt(50U)));
}

struct RingTables {
  explicit RingTables(unsigned switches, unsigned hosts_each = 1)
      : fabric(ring_with_hosts(switches, hosts_each)), graph(fabric) {
    tables.forwarding = shortest_path_tables(graph);
  }
  std::vector<std::string> findings(const Traffic& traffic = {}, unsigned threads = 1) const {
    return describe(fabric, graph, check(fabric, graph, tables, traffic, threads));
  }

  Fabric fabric;
  SwitchGraph graph;
  Tables tables;
};

TEST(Checker, NamesTheLoopOfARingLinkByLink) {
  RingTables ring(5);
  ring.fabric.nodes[NodeId{0}].name = "first\n";
  const auto lines = ring.findings();
  ASSERT_EQ(lines.size(), 6U);
  EXPECT_THAT(lines[0], HasSubstr("credit loop of 5 links"));
  EXPECT_EQ(lines[1],
            R"(  "first\x0a" (0x0000000000100000) port 1 -> "switch1" (0x0000000000100001) port 2 )"
            R"(on VL 0, held by packets from "host5" (LID 6) to "host7" (LID 8))");
}

TEST(Checker, AnEntryLaneBreaksTheLoopOfTwoHopPaths) {
  RingTables ring(5);
  Sl2Vl entry;
  for (const Sl sl : IdRange<Sl>(0, sl_count)) entry.set(sl, Vl{1});
  using Row = IdVector<PortNumber, Sl2Vl>;
  ring.tables.sl2vl.switches.assign(5, {{1, 0, 0, 1}, {Row(4), Row(4, entry)}});
  const Verdict verdict = check(ring.fabric, ring.graph, ring.tables, {.unasked_sls = 0xffff});
  EXPECT_TRUE(verdict.sound());
  EXPECT_EQ(verdict.vls_used, 0b11);
}

TEST(Checker, NamesAMulticastGroupThatCircles) {
  RingTables ring(3);
  ring.tables.multicast.push_back({Lid{0xc001}, 1, {}});
  ring.tables.multicast[0].ports.assign(3, {PortNumber{1}, PortNumber{2}, PortNumber{3}});
  EXPECT_THAT(ring.findings(), Contains(HasSubstr("multicast to MLID 0xc001")).Times(3));
  EXPECT_THAT(ring.findings({.with_multicast = false}), ElementsAre());
}

TEST(Checker, NamesLostPairsAndDrops) {
  RingTables ring(3);
  ring.tables.forwarding.at(SwitchId{1}, Lid{4}) = no_port;
  Sl2Vl& table = ring.tables.sl2vl.hosts[{NodeId{3}, PortNumber{1}}];
  table.set(Sl{2}, drop_vl);
  table.set(Sl{3}, Vl{8});
  EXPECT_THAT(ring.findings({.with_switches = false, .unasked_sls = 0b100}),
              ElementsAre(R"(no route from "host4" (LID 5) to "host3" (LID 4))",
                          AllOf(HasSubstr("host3"), HasSubstr("maps SL 2 to VL 15"))));
  EXPECT_THAT(ring.findings({.unasked_sls = 0b100, .deliberate_drops = 0b100}),
              Each(Not(HasSubstr("drops"))));
  EXPECT_THAT(ring.findings({.unasked_sls = 0b1000, .deliberate_drops = 0b1000}),
              Contains(HasSubstr("maps SL 3 to VL 8, but operates only VL 0-7")));
}

TEST(Checker, GivesTheSameVerdictOnSeveralThreads) {
  RingTables ring(200, 30);
  for (const Lid lid : {Lid{300}, Lid{3000}, Lid{6000}}) {
    ring.tables.forwarding.at(SwitchId{7}, lid) = no_port;
  }
  const auto alone = ring.findings();
  EXPECT_THAT(alone, AllOf(Contains(HasSubstr("in all")), Contains(HasSubstr("loop of 200"))));
  EXPECT_EQ(ring.findings({}, 3), alone);
}

TEST(Checker, RefusesTheTablesOfAnotherFabric) {
  RingTables ring(4);
  ring.tables = RingTables(3).tables;
  EXPECT_THROW(ring.findings(), std::invalid_argument);
}

}  // namespace
}  // namespace osmlash
