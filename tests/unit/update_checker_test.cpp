#include "verify/update_checker.h"

#include <gmock/gmock.h>

#include <random>

#include "tests/unit/oracle.h"
#include "tests/unit/random_tables.h"

namespace osmlash {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// What all mixes of one batch hold together, found by trying each.
struct Mixes {
  std::set<EntryAt> circling;
  std::set<EntryAt> stranded;
  OracleVerdict together;
  bool one_has_credit_loop = false;

  Mixes(const RandomTables& before, const Batch& batch) {
    for (unsigned landed = 0; landed < 1U << batch.size(); ++landed) {
      Tables mix = before.tables;
      for (std::size_t i = 0; i < batch.size(); ++i) {
        if ((landed >> i & 1) != 0) mix.forwarding.at(batch[i].at, batch[i].lid) = batch[i].port;
      }
      add_fates(before, mix);
      if (!circling.empty()) continue;
      const OracleVerdict one =
          brute_force_check(before.fabric, before.graph, mix, before.traffic, LostPackets::Travel);
      one_has_credit_loop |= one.has_loop;
      together.waits.insert(one.waits.begin(), one.waits.end());
    }
    together.has_loop = has_cycle(together);
  }

  void add_fates(const RandomTables& before, const Tables& mix) {
    for (const Endpoint& end : before.graph.endpoints) {
      if (!end.is_adapter() && !before.traffic.with_switches) continue;
      for (const Lid lid : end.lids()) {
        for (const SwitchId sw : before.graph.switches.ids()) {
          const auto fate = [&](const Tables& tables) {
            return end_of_route(before.fabric, before.graph, tables, sw, end, lid);
          };
          if (fate(mix) == RouteEnd::Returns) circling.insert({lid, sw});
          if (fate(mix) != RouteEnd::Arrives && fate(before.tables) == RouteEnd::Arrives) {
            stranded.insert({lid, sw});
          }
        }
      }
    }
  }

  bool safe() const { return circling.empty() && stranded.empty() && !together.has_loop; }
};

// Writes go to few LIDs, so that they meet. Most name a link, and some mend an entry.
std::vector<Batch> random_batches(const SwitchGraph& graph, unsigned seed) {
  std::mt19937 dice(seed);
  const ForwardingTables good = shortest_path_tables(graph);
  std::vector<Batch> batches(1 + dice() % 3);
  const std::size_t first_lid = dice() % graph.lid_limit;
  for (Batch& batch : batches) {
    std::map<EntryAt, PortNumber> writes;
    for (std::size_t left = graph.links.empty() ? 0 : dice() % 4; left > 0; --left) {
      const Link& link = graph.links[static_cast<LinkId>(dice() % graph.links.size())];
      const auto lid = static_cast<Lid>((first_lid + dice() % 3) % graph.lid_limit);
      const std::array ports{link.from_port, link.from_port, good.at(link.from, lid),
                             static_cast<PortNumber>(dice() % 8)};
      writes[{lid, link.from}] = ports.at(dice() % ports.size());
    }
    for (const auto& [entry, port] : writes) batch.push_back({entry.at, entry.lid, port});
  }
  return batches;
}

void expect_true_reason(const UpdateVerdict& verdict, const Mixes& truth) {
  ASSERT_EQ(verdict.forwarding_loop.has_value(), !truth.circling.empty());
  if (verdict.forwarding_loop) {
    EXPECT_TRUE(truth.circling.contains(*verdict.forwarding_loop));
    EXPECT_EQ(verdict.forwarding_loop->lid, truth.circling.begin()->lid);
    return;
  }
  if (!truth.stranded.empty()) {
    EXPECT_EQ(verdict.stranded, *truth.stranded.begin());
    return;
  }
  ASSERT_FALSE(verdict.loop.empty());
  for (std::size_t i = 0; i < verdict.loop.size(); ++i) {
    const LoopStep& held = verdict.loop[i];
    const LoopStep& wanted = verdict.loop[(i + 1) % verdict.loop.size()];
    EXPECT_TRUE(truth.together.waits.contains({{held.link, held.vl}, {wanted.link, wanted.vl}}));
  }
}

// --gtest_repeat goes on to further seeds.
TEST(UpdateChecker, AgreesWithASearchOverAllMixes) {
  static unsigned seed = 0;
  unsigned sound = 0, circling = 0, stranding = 0, looping = 0, late = 0;
  for (const unsigned last = seed + 400; seed < last && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomTables now(seed);
    const std::vector<Batch> batches = random_batches(now.graph, seed);
    const UpdateVerdict verdict =
        check_update(now.fabric, now.graph, now.tables, batches, now.traffic);
    EXPECT_EQ(describe(now.fabric, now.graph, verdict).empty(), verdict.sound());
    for (std::size_t i = 0; i < batches.size(); ++i) {
      const Mixes truth(now, batches[i]);
      ASSERT_EQ(verdict.unsafe_batch == i, !truth.safe());
      if (!truth.safe()) {
        expect_true_reason(verdict, truth);
        break;
      }
      ASSERT_FALSE(truth.one_has_credit_loop);
      for (const EntryWrite& write : batches[i]) {
        now.tables.forwarding.at(write.at, write.lid) = write.port;
      }
    }
    sound += verdict.sound() ? 1 : 0;
    circling += verdict.forwarding_loop ? 1 : 0;
    stranding += verdict.stranded ? 1 : 0;
    looping += verdict.loop.empty() ? 0 : 1;
    late += verdict.unsafe_batch > 0U ? 1 : 0;
  }
  EXPECT_THAT((std::array{sound, circling, stranding, looping, late}),
              testing::Each(testing::Gt(10U)));
}

TEST(UpdateChecker, AProofOfTheLastTablesChangesNoVerdict) {
  unsigned sound = 0, unsound = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    const auto& [fabric, graph, last, traffic] = RandomTables(seed);
    const Verdict verdict = check(fabric, graph, last, traffic);
    // Entries may circle where nobody sends, which only a check without the proof holds against
    // them.
    if (!verdict.sound() ||
        !check_update(fabric, graph, last, std::vector<Batch>(1), traffic).sound())
      continue;
    // Backwards from the sound tables, so that each batch undoes a random one.
    Tables first = last;
    std::vector<Batch> batches = random_batches(graph, seed);
    for (Batch& batch : batches) {
      for (EntryWrite& write : batch)
        std::swap(write.port, first.forwarding.at(write.at, write.lid));
    }
    std::ranges::reverse(batches);
    const UpdateVerdict truth = check_update(fabric, graph, first, batches, traffic);
    ASSERT_EQ(
        check_update(fabric, graph, first, batches, traffic, 1, verdict.proof.get()).unsafe_batch,
        truth.unsafe_batch)
        << seed;
    ++(truth.sound() ? sound : unsound);
  }
  EXPECT_GT(std::min(sound, unsound), 20U);
}

constexpr PortNumber to_next{1};
constexpr PortNumber to_previous{2};

// A ring whose routes never take the cable from the last switch to the first.
struct OpenRing {
  explicit OpenRing(unsigned switches, unsigned hosts_each = 1)
      : fabric(ring_with_hosts(switches, hosts_each)), graph(fabric) {
    tables.forwarding = ForwardingTables(graph);
    for (const Endpoint& end : graph.endpoints) {
      for (const SwitchId sw : graph.switches.ids()) {
        const PortNumber onward = sw < end.at ? to_next : to_previous;
        tables.forwarding.at(sw, end.base_lid) = sw == end.at ? end.switch_port : onward;
      }
    }
  }
  std::vector<std::string> findings(const std::vector<Batch>& batches, unsigned threads = 1) const {
    return describe(fabric, graph, check_update(fabric, graph, tables, batches, {}, threads));
  }

  Fabric fabric;
  SwitchGraph graph;
  Tables tables;
};

TEST(UpdateChecker, TurningARouteAroundIsSafeInOneOrderOnly) {
  OpenRing ring(3);
  const EntryWrite far{SwitchId{2}, Lid{1}, to_next};
  const EntryWrite near{SwitchId{1}, Lid{1}, to_next};
  EXPECT_THAT(ring.findings({{far}, {near}}), ElementsAre());
  const auto circles = ElementsAre(HasSubstr("batch 1 "), HasSubstr("(LID 1) can circle through"));
  EXPECT_THAT(ring.findings({{near}, {far}}), circles);
  EXPECT_THAT(ring.findings({{near, far}}), circles);
}

TEST(UpdateChecker, AnEntryMustBeThereBeforeRoutesLeadToIt) {
  OpenRing ring(3);
  ring.tables.forwarding.at(SwitchId{2}, Lid{1}) = no_port;
  const EntryWrite fill{SwitchId{2}, Lid{1}, to_next};
  const EntryWrite divert{SwitchId{1}, Lid{1}, to_next};
  EXPECT_THAT(ring.findings({{fill}, {divert}}), ElementsAre());
  EXPECT_THAT(ring.findings({{}, {divert, fill}}),
              ElementsAre("batch 2 of the update is not safe in every order",
                          R"(packets to "switch0" (LID 1) can lose their route from "switch1" )"
                          "(0x0000000000100001)"));
}

// The tables before and after are both sound. Each has one of the two turns that close the ring.
TEST(UpdateChecker, FindsACreditLoopOfOldAndNewEntriesTogether) {
  OpenRing ring(4);
  ring.tables.forwarding.at(SwitchId{3}, Lid{2}) = to_next;
  const Batch withdraw{{SwitchId{3}, Lid{2}, to_previous}};
  const Batch prepare{{SwitchId{3}, Lid{1}, to_next}};
  const Batch divert{{SwitchId{2}, Lid{1}, to_next}};
  EXPECT_THAT(ring.findings({prepare, withdraw, divert}), ElementsAre());
  const auto lines = ring.findings({prepare, {divert[0], withdraw[0]}});
  ASSERT_EQ(lines.size(), 6U);
  EXPECT_THAT(lines[0], HasSubstr("batch 2 "));
  EXPECT_THAT(lines[1], HasSubstr("credit loop of 4 links"));
}

// Each set of tables is checked from the proof of the one before, as happens when jobs change.
TEST(UpdateChecker, ALoopIsFoundThoughAllButOneOfItsTurnsWereProvedBefore) {
  const OpenRing ring(4);
  RoutedFabric sound(ring.fabric);
  sound.tables = ring.tables;
  sound.tables.forwarding.at(SwitchId{3}, Lid{2}) = to_next;
  sound.tables.forwarding.at(SwitchId{3}, Lid{1}) = to_next;
  const Verdict proved = check(sound.fabric, sound.graph, sound.tables, {});
  ASSERT_TRUE(proved.sound());

  RoutedFabric looping = sound;
  looping.tables.forwarding.at(SwitchId{2}, Lid{1}) = to_next;
  EXPECT_EQ(check_again(looping, {}, sound, proved).loop.size(), 4U);
  const std::vector<Batch> mend{{{SwitchId{2}, Lid{1}, to_previous}}};
  EXPECT_EQ(check_update(ring.fabric, ring.graph, looping.tables, mend, {}, 1, proved.proof.get())
                .loop.size(),
            4U);
}

TEST(UpdateChecker, GivesTheSameVerdictOnSeveralThreads) {
  const OpenRing ring(200, 10);
  Batch harmless;
  for (const Lid lid : IdRange<Lid>(1, ring.graph.lid_limit)) {
    harmless.push_back({SwitchId{7}, lid, ring.tables.forwarding.at(SwitchId{7}, lid)});
  }
  const Batch harmful{{SwitchId{7}, Lid{900}, no_port}, {SwitchId{7}, Lid{2000}, no_port}};
  EXPECT_THAT(ring.findings({harmless}, 3), ElementsAre());
  const auto alone = ring.findings({harmless, harmful});
  EXPECT_THAT(alone, ElementsAre(HasSubstr("batch 2 "), HasSubstr("(LID 900) can lose")));
  EXPECT_EQ(ring.findings({harmless, harmful}, 3), alone);
}

TEST(UpdateChecker, RefusesMalformedBatches) {
  const OpenRing ring(3);
  const EntryWrite write{SwitchId{1}, Lid{2}, to_next};
  EXPECT_THROW(ring.findings({{write, write}}), std::invalid_argument);
  EXPECT_THROW(ring.findings({{write, {SwitchId{2}, Lid{1}, to_next}}}), std::invalid_argument);
  EXPECT_THROW(ring.findings({{{SwitchId{3}, Lid{1}, to_next}}}), std::invalid_argument);
  EXPECT_THAT(ring.findings({{{SwitchId{1}, Lid{4000}, to_next}}}), ElementsAre());
}

}  // namespace
}  // namespace osmlash
