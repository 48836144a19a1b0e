#include "verify/schedule/schedule_checker.h"

#include <gmock/gmock.h>

#include <random>

#include "tests/unit/devices.h"
#include "tests/unit/random_tables.h"

namespace osmlash {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Up to three writes to few LIDs, so that they meet. Most name a link, and some mend an entry.
Batch random_batch(const SwitchGraph& graph, std::size_t first_lid, std::mt19937& dice) {
  const ForwardingTables good = shortest_path_tables(graph);
  std::map<std::pair<Lid, SwitchId>, PortNumber> writes;
  for (std::size_t left = graph.links.empty() ? 0 : dice() % 4; left > 0; --left) {
    const Link& link = graph.links[static_cast<LinkId>(dice() % graph.links.size())];
    const auto lid = static_cast<Lid>((first_lid + dice() % 3) % graph.lid_limit);
    const std::array ports{link.from_port, link.from_port, good.at(link.from, lid), no_port};
    writes[{lid, link.from}] = ports.at(dice() % ports.size());
  }
  Batch batch;
  for (const auto& [entry, port] : writes) batch.push_back({entry.second, entry.first, port});
  return batch;
}

// What all mixes of one step hold together, found by trying each.
struct AllMixes {
  std::set<Lid> circling;
  std::set<Lid> stranded;
  OracleVerdict together;

  AllMixes(const Devices& before, const Step& step) {
    const Devices::Fates old = before.fates();
    for_each_mix(before, step, 0, [&](const Devices& mix) {
      const Devices::Fates fates = mix.fates();
      for (const auto& route : fates.circling) circling.insert(route.first);
      for (const auto& route : old.arriving) {
        if (!fates.arriving.contains(route)) stranded.insert(route.first);
      }
      if (circling.empty()) together.waits.merge(mix.dependencies().waits);
    });
  }
};

// Any SL2VL tables, path SLs and multicast trees under which nothing loops yet.
std::optional<Devices> harmless_devices(const RoutedFabric& routed, Tables tables) {
  tables.sl2vl.hosts.clear();
  if (tables.path_sls.group_count == 1) return std::nullopt;
  for (MulticastTree& tree : tables.multicast) tree.sls &= 0xff;
  const Devices devices(routed, {std::move(tables)}, 0);
  const bool loops = !devices.fates().circling.empty() || devices.dependencies().has_loop;
  return loops ? std::nullopt : std::optional(devices);
}

TEST(ScheduleChecker, AgreesWithASearchOverAllMixesOfABatch) {
  unsigned sound = 0, circling = 0, stranding = 0, looping = 0;
  for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const RandomTables random =
        seed % 2 == 0 ? RandomTables(seed) : RandomTables(ring_with_hosts(4, 0), seed);
    RoutedFabric routed(random.fabric);
    routed.tables = random.tables;
    const std::optional<Devices> devices = harmless_devices(routed, random.tables);
    if (!devices) continue;
    std::mt19937 dice(seed);
    const Step step =
        WriteEntries{random_batch(routed.graph, dice() % routed.graph.lid_limit, dice)};
    const AllMixes truth(*devices, step);
    const ScheduleVerdict verdict = check_schedule(devices->state, {step}, routed);
    ASSERT_EQ(verdict.circling.has_value(), !truth.circling.empty());
    if (verdict.circling) {
      EXPECT_EQ(verdict.circling, *truth.circling.begin());
      ++circling;
      continue;
    }
    ASSERT_EQ(verdict.unsafe_step.has_value(), has_cycle(truth.together));
    for (std::size_t i = 0; i < verdict.loop.size(); ++i) {
      const LoopStep& held = verdict.loop[i];
      const LoopStep& wanted = verdict.loop[(i + 1) % verdict.loop.size()];
      EXPECT_TRUE(truth.together.waits.contains({{held.link, held.vl}, {wanted.link, wanted.vl}}));
    }
    ++(verdict.unsafe_step ? looping : sound);
    if (verdict.unsafe_step) continue;
    EXPECT_THAT(verdict.withdrawn, testing::ElementsAreArray(truth.stranded));
    stranding += truth.stranded.empty() ? 0 : 1;
  }
  EXPECT_THAT((std::array{sound, circling, stranding, looping}), testing::Each(testing::Gt(0U)));
}

// A ring whose routes never take the cable from the last switch to the first.
class CutRing : public RoutedFabric {
 public:
  static constexpr PortNumber ahead{1};
  static constexpr PortNumber back{2};

  explicit CutRing(unsigned switches, unsigned hosts_each = 1)
      : RoutedFabric(ring_with_hosts(switches, hosts_each)) {
    tables.forwarding = ForwardingTables(graph);
    for (const Endpoint& end : graph.endpoints) {
      for (const SwitchId sw : graph.switches.ids()) {
        const PortNumber onward = sw < end.at ? ahead : back;
        tables.forwarding.at(sw, end.base_lid) = sw == end.at ? end.switch_port : onward;
      }
    }
    in_force.tables = tables;
  }

  ScheduleVerdict judge(const Schedule& steps, unsigned threads = 1) const {
    const Verdict of_goal = check(fabric, graph, tables, {.unasked_sls = 0xffff});
    ScheduleVerdict verdict = check_schedule(in_force, steps, *this, nullptr, threads);
    const ScheduleVerdict quick =
        check_schedule(in_force, steps, *this, of_goal.proof.get(), threads);
    EXPECT_EQ(quick.unsafe_step, verdict.unsafe_step);
    EXPECT_EQ(quick.withdrawn, verdict.withdrawn);
    return verdict;
  }
  std::optional<std::size_t> unsafe_step(const Schedule& steps) const {
    return judge(steps).unsafe_step;
  }

  void put(unsigned sw, unsigned lid, PortNumber port) {
    in_force.tables.forwarding.at(SwitchId{sw}, static_cast<Lid>(lid)) = port;
  }
  static WriteEntries write(unsigned sw, unsigned lid, PortNumber port) {
    return {{{SwitchId{sw}, static_cast<Lid>(lid), port}}};
  }
  // The first link of a route on one VL, and the others on another.
  Sl2VlTables lanes(Vl entry, Vl inner) const {
    Sl2VlTables result;
    for (const Switch& sw : graph.switches) {
      SwitchSl2Vl& own = result.switches.emplace_back();
      for (const LinkId link : sw.link_at) own.row_of.push_back(link == no_link ? 0 : 1);
      for (const Vl vl : {entry, inner}) {
        Sl2Vl table;
        for (const Sl sl : IdRange<Sl>(0, sl_count)) table.set(sl, vl);
        own.rows.emplace_back(sw.link_at.size(), table);
      }
    }
    return result;
  }
  // Over every cable but the one after this switch.
  MulticastTree tree_without(unsigned gap) const {
    MulticastTree tree{Lid{0xc000}, 0xffff, {}};
    tree.ports.assign(graph.switches.size(), {PortNumber{0}, ahead, back});
    std::erase(tree.ports[SwitchId{gap}], ahead);
    std::erase(tree.ports[static_cast<SwitchId>((gap + 1) % graph.switches.size())], back);
    return tree;
  }
  // Routes of two hops over the last cable, which close the ring unless their first link is apart.
  void close_with_first_turns() {
    const auto last = static_cast<unsigned>(graph.switches.size() - 1);
    put(last, 2, ahead);
    put(last, 1, ahead);
    put(last - 1, 1, ahead);
  }

  TablesInForce in_force;
};

constexpr PortNumber ahead = CutRing::ahead;

TEST(ScheduleChecker, TurningARouteAroundIsSafeInOneOrderOnly) {
  const CutRing ring(3);
  const WriteEntries far = CutRing::write(2, 1, ahead);
  const WriteEntries near = CutRing::write(1, 1, ahead);
  EXPECT_EQ(ring.unsafe_step({far, near}), std::nullopt);
  EXPECT_THAT(describe(ring.fabric, ring.graph, ring.judge({near, far})),
              ElementsAre(HasSubstr("step 1 "), "packets to LID 1 can circle"));
  EXPECT_EQ(ring.unsafe_step({WriteEntries{{near.batch[0], far.batch[0]}}}), 0U);
}

TEST(ScheduleChecker, AnEntryMustBeThereBeforeRoutesLeadToIt) {
  CutRing ring(3);
  ring.put(2, 1, no_port);
  const WriteEntries fill = CutRing::write(2, 1, ahead);
  const WriteEntries divert = CutRing::write(1, 1, ahead);
  EXPECT_THAT(ring.judge({fill, divert}).withdrawn, IsEmpty());
  EXPECT_THAT(ring.judge({divert, fill}).withdrawn, ElementsAre(Lid{1}));
}

// The tables before and after are both sound. Each has one of the two turns that close the ring.
TEST(ScheduleChecker, FindsACreditLoopOfOldAndNewEntriesTogether) {
  CutRing ring(4);
  ring.put(3, 2, ahead);
  ring.put(3, 1, ahead);
  const WriteEntries leave = CutRing::write(3, 2, CutRing::back);
  const WriteEntries divert = CutRing::write(2, 1, ahead);
  EXPECT_EQ(ring.unsafe_step({leave, divert}), std::nullopt);
  EXPECT_EQ(ring.judge({WriteEntries{{divert.batch[0], leave.batch[0]}}}).loop.size(), 4U);
}

TEST(ScheduleChecker, ACableMustLeaveAMulticastTreeBeforeAnotherJoins) {
  CutRing ring(4);
  ring.in_force.tables.forwarding = ForwardingTables(ring.graph);
  ring.in_force.tables.multicast = {ring.tree_without(0)};
  const WriteMulticast other{{ring.tree_without(2)}};
  WriteMulticast common = other;
  common.trees[0].ports[SwitchId{0}] = ring.tree_without(0).ports[SwitchId{0}];
  common.trees[0].ports[SwitchId{1}] = ring.tree_without(0).ports[SwitchId{1}];
  EXPECT_EQ(ring.unsafe_step({other}), 0U);
  EXPECT_EQ(ring.unsafe_step({common, other}), std::nullopt);
}

TEST(ScheduleChecker, MulticastAndUnicastCanLoopTogether) {
  const CutRing ring(4);
  EXPECT_EQ(ring.unsafe_step({WriteMulticast{{ring.tree_without(3)}}}), std::nullopt);
  EXPECT_EQ(ring.unsafe_step({WriteMulticast{{ring.tree_without(1)}}}), 0U);
}

TEST(ScheduleChecker, LanesMustNotBeMixedWhileRoutesNeedThemApart) {
  CutRing ring(5);
  ring.in_force.tables.sl2vl = ring.lanes(Vl{0}, Vl{1});
  ring.close_with_first_turns();
  const WriteTables open{ring.tables.forwarding};
  EXPECT_EQ(ring.unsafe_step({WriteSl2Vl{ring.lanes(Vl{2}, Vl{3})}}), std::nullopt);
  // Safe before and after, but not in between.
  EXPECT_EQ(ring.unsafe_step({WriteSl2Vl{ring.lanes(Vl{1}, Vl{0})}}), 0U);
  EXPECT_EQ(ring.unsafe_step({WriteSl2Vl{}}), 0U);
  EXPECT_TRUE(ring.judge({CutRing::write(3, 1, CutRing::back), open, WriteSl2Vl{}}).sound());
}

TEST(ScheduleChecker, TheTableFromAPortToItselfDoesNotCount) {
  CutRing ring(5);
  ring.in_force.tables.sl2vl = ring.lanes(Vl{0}, Vl{1});
  ring.close_with_first_turns();
  for (SwitchSl2Vl& own : ring.in_force.tables.sl2vl.switches) {
    own.row_of[ahead] = 2;
    own.rows.push_back(own.rows[1]);
    own.rows[2][ahead] = Sl2Vl{};
  }
  EXPECT_EQ(ring.unsafe_step({WriteSl2Vl{ring.lanes(Vl{0}, Vl{1})}}), std::nullopt);
}

TEST(ScheduleChecker, AnUnknownSwitchMayHoldAnySl2VlTables) {
  CutRing ring(5);
  ring.in_force.tables.sl2vl = ring.lanes(Vl{0}, Vl{1});
  ring.put(4, 2, ahead);
  ring.put(4, 1, ahead);
  const Schedule close{CutRing::write(3, 1, ahead)};
  EXPECT_EQ(ring.unsafe_step(close), std::nullopt);
  for (const SwitchId sw : ring.graph.switches.ids()) ring.in_force.unknown_sl2vl.push_back(sw);
  EXPECT_EQ(ring.unsafe_step(close), 0U);
}

TEST(ScheduleChecker, StaleEntriesComeAliveWithTheirCable) {
  CutRing ring(4);
  ring.close_with_first_turns();
  ring.in_force.inactive = {ring.graph.link_at(SwitchId{0}, CutRing::back),
                            ring.graph.link_at(SwitchId{3}, ahead)};
  EXPECT_EQ(ring.unsafe_step({ActivateCables{}}), 0U);
  EXPECT_EQ(ring.unsafe_step({CutRing::write(3, 2, no_port), ActivateCables{}}), std::nullopt);
}

TEST(ScheduleChecker, ARouteThatMovesOntoAnInactiveCableIsLost) {
  CutRing ring(4);
  ring.in_force.inactive = {ring.graph.link_at(SwitchId{0}, CutRing::back),
                            ring.graph.link_at(SwitchId{3}, ahead)};
  const WriteEntries move = CutRing::write(3, 1, ahead);
  EXPECT_THAT(ring.judge({move, ActivateCables{}}).withdrawn, ElementsAre(Lid{1}));
  EXPECT_THAT(ring.judge({ActivateCables{}, move}).withdrawn, IsEmpty());
}

TEST(ScheduleChecker, NewSlsMustBeSafeBesideTheOld) {
  CutRing ring(4);
  ring.close_with_first_turns();
  Sl2Vl own_vls;
  own_vls.set(Sl{1}, Vl{1});
  for (const Switch& sw : ring.graph.switches) {
    ring.in_force.tables.sl2vl.switches.push_back(
        {IdVector<PortNumber, std::uint8_t>(sw.link_at.size()),
         {IdVector<PortNumber, Sl2Vl>(sw.link_at.size(), own_vls)}});
  }
  // Either of the two routes that close the ring may have the other SL.
  const auto apart = [&](Lid a, Lid b) {
    PathSls sls{IdVector<Lid, std::uint16_t>(ring.graph.lid_limit, 1), 4, std::vector<Sl>(16)};
    for (const Endpoint& end : ring.graph.endpoints) {
      if (raw(end.at) + 1 == raw(a)) sls.group_of[end.base_lid] = 2;
      if (raw(end.at) + 1 == raw(b)) sls.group_of[end.base_lid] = 3;
    }
    sls.by_groups[2 * 4 + 3] = sls.by_groups[3 * 4 + 2] = Sl{1};
    return sls;
  };
  ring.in_force.tables.path_sls = apart(Lid{4}, Lid{2});
  const AnnounceSls other{apart(Lid{3}, Lid{1})};
  EXPECT_EQ(ring.unsafe_step({other}), 0U);
  EXPECT_EQ(ring.unsafe_step({AnnounceSls{}}), 0U);
  const ScheduleVerdict opened =
      ring.judge({CutRing::write(2, 1, CutRing::back), CutRing::write(3, 2, CutRing::back), other});
  EXPECT_EQ(opened.unsafe_step, std::nullopt);
  EXPECT_FALSE(opened.starts_with_loop);
  EXPECT_TRUE(opened.outdates_connections);
}

TEST(ScheduleChecker, WhileTheOldTablesLoopNoStepMayAddADependency) {
  CutRing ring(4);
  ring.close_with_first_turns();
  const ScheduleVerdict verdict = ring.judge({CutRing::write(3, 2, no_port)});
  EXPECT_EQ(verdict.unsafe_step, std::nullopt);
  EXPECT_TRUE(verdict.starts_with_loop);
  EXPECT_EQ(
      ring.unsafe_step({CutRing::write(0, 3, CutRing::back), CutRing::write(0, 4, CutRing::back)}),
      0U);
}

TEST(ScheduleChecker, AScheduleMustEndWithTheGoal) {
  CutRing ring(3);
  EXPECT_TRUE(ring.judge({}).sound());
  for (const Step& step :
       Schedule{CutRing::write(2, 1, ahead), WriteSl2Vl{ring.lanes(Vl{0}, Vl{1})},
                WriteMulticast{{ring.tree_without(2)}}}) {
    EXPECT_THAT(describe(ring.fabric, ring.graph, ring.judge({step})),
                ElementsAre(HasSubstr("does not end")));
  }
  ring.in_force.unknown_forwarding = {SwitchId{1}};
  EXPECT_FALSE(ring.judge({}).sound());
  EXPECT_TRUE(ring.judge({WriteTables{ring.tables.forwarding}}).sound());
}

TEST(ScheduleChecker, GivesTheSameVerdictOnSeveralThreads) {
  const CutRing ring(200, 10);
  WriteEntries blank;
  for (const Lid lid : IdRange<Lid>(1, ring.graph.lid_limit))
    blank.batch.push_back({SwitchId{7}, lid, no_port});
  const ScheduleVerdict verdict = check_schedule(ring.in_force, {blank}, ring, nullptr, 3);
  EXPECT_EQ(verdict.withdrawn.size(), ring.graph.lid_count());
}

TEST(ScheduleChecker, RefusesMalformedBatches) {
  const CutRing ring(3);
  const EntryWrite write{SwitchId{1}, Lid{2}, ahead};
  EXPECT_THROW(ring.judge({WriteEntries{{write, write}}}), std::invalid_argument);
  EXPECT_THROW(ring.judge({WriteEntries{{write, {SwitchId{2}, Lid{1}, ahead}}}}),
               std::invalid_argument);
  EXPECT_THROW(ring.judge({CutRing::write(3, 1, ahead)}), std::invalid_argument);
  EXPECT_TRUE(ring.judge({CutRing::write(1, 4000, ahead)}).sound());
}

}  // namespace
}  // namespace osmlash
