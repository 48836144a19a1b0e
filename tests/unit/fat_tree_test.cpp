#include <hwy/targets.h>

#include "engine/ranks.h"
#include "fabric/io/guid_list.h"
#include "routing/repair/repair.h"
#include "routing/route.h"
#include "routing/trees/tree_order.h"
#include "tests/unit/job_mix.h"
#include "tests/unit/sketch.h"
#include "verify/metrics.h"

namespace osmlash {
namespace {

using testing::ElementsAre;

std::optional<Levels> levels_of(const char* words, std::vector<SwitchId> roots = {}) {
  const SwitchGraph graph(sketch(words));
  const auto tree = FatTree::recognise(graph, Distances(graph), roots, 1);
  return tree ? std::optional(tree->levels) : std::nullopt;
}

//   D     E        each spine is cabled to A, B and C
//   A  B  C        hosts on A and B; those of C are off
//   F              hangs below A
TEST(FatTree, ALeafWithoutHostsIsNoTop) {
  EXPECT_THAT(levels_of("AD AE BD BE CD CE AF a a b b"),
              testing::Optional(ElementsAre(0, 0, 0, 1, 1, -1)));
}

//   C   D          one host on C
//   A   B          four on each leaf
TEST(FatTree, ASpineMayHaveAHost) {
  EXPECT_THAT(levels_of("AC AD BC BD a a a a b b b b c"),
              testing::Optional(ElementsAre(0, 0, 1, 1)));
}

//   A - B - C - D - E     hosts on A and E
TEST(FatTree, NamedRootsSetTheLevels) {
  EXPECT_THAT(levels_of("AB BC CD DE a e"), testing::Optional(ElementsAre(0, 1, 2, 1, 0)));
  EXPECT_THAT(levels_of("AB BC CD DE a e", {switch_named('B')}),
              testing::Optional(ElementsAre(0, 1, 0, -1, -2)));
}

TEST(FatTree, OtherShapesAreNone) {
  for (const char* shape : {"torus:4x4", "mesh:4x4", "hyperx:3x3", "dragonfly:3x1",
                            "dragonflyplus:3x3", "random:20x4"}) {
    EXPECT_FALSE(routed(shape)->routing.is_fat_tree) << shape;
  }
}

TEST(FatTree, AnAllToAllNeverCollidesOnAWholeTree) {
  for (const char* shape :
       {"fattree:8x4 hosts=4 tangle=1", "fattree:6x3 hosts=6 trunk=2 tangle=1 seed=2",
        "fattree3:6 hosts=3 tangle=1 aggregation=1", "fattree:8x4 hosts=4 rails=4 tangle=1"}) {
    const auto plan = routed(shape);
    EXPECT_EQ(plan->vl_count, 1U) << shape;
    EXPECT_EQ(shift_of(*plan), 1) << shape;
  }
}

// The floors are a little below what these seeded fabrics get.
TEST(FatTree, DamageCostsLittle) {
  for (const auto& [shape, flood, pairwise, ring] :
       {std::tuple("fattree:16x8 hosts=8 cut=2 off=3 tangle=1", 0.83, 0.51, 0.99),
        {"fattree:16x8 hosts=8 rails=4 cut=1 off=3 tangle=1", 0.87, 0.49, 0.49},
        {"fattree3:8 hosts=4 cut=2 dead=1 off=3 tangle=1", 0.5, 0.36, 0.99},
        {"fattree3:8 hosts=6 tangle=1", 0.5, 0.46, 0.99}}) {
    const auto plan = routed(shape);
    EXPECT_GE(share_of(*plan, {}, Collective::Flood), flood) << shape;
    EXPECT_GE(share_of(*plan, {}, Collective::Pairwise), pairwise) << shape;
    EXPECT_GE(share_of(*plan, {}, Collective::Ring), ring) << shape;
  }
}

// Two hosts on one cable would halve a flood.
TEST(FatTree, TheHostWithoutACableIsSpreadOverTheOthers) {
  const auto whole = routed("fattree:8x8 hosts=8");
  Fabric fabric = whole->fabric;
  fabric.disconnect(start_of(*whole, LinkId{0}));
  const auto plan = make_plan(fabric, {});
  EXPECT_GT(share_of(*plan, {}, Collective::Flood), 0.85);
}

TEST(FatTree, SlowCablesAreRelieved) {
  Fabric fabric = generate_fabric("fattree:8x4 hosts=6");
  const auto even = make_plan(fabric, {});
  const std::vector<Endpoint> hosts = hosts_by_name(fabric, even->graph);
  for (std::size_t i = 0; i < hosts.size(); i += 4) {
    fabric.port(hosts[i].port).mbps /= 2;
  }
  for (const LinkId id : even->graph.links_from(hosts[0].at)) {
    const PortRef end = start_of(*even, id);
    if (raw(id) % 2 == 0) fabric.port(*fabric.port(end).peer).mbps = fabric.port(end).mbps /= 2;
  }
  const auto mixed = make_plan(fabric, {});
  expect_proved(*mixed);
  RoutedFabric plain = *mixed;
  plain.tables.forwarding = route(mixed->graph, {.ranks = hosts}).forwarding;
  EXPECT_GT(share_of(*mixed, {}, Collective::Flood), share_of(plain, {}, Collective::Flood));
}

TEST(FatTree, TheBaselinesLoadsGiveTheSameRepairAsCountingAgain) {
  const auto plan = routed("fattree3:8 hosts=4 cut=2 off=3 tangle=1");
  const Baseline& baseline = *plan->baseline;
  for (std::uint32_t link = 0; link < plan->graph.links.size(); link += 17) {
    Fabric fabric = plan->fabric;
    fabric.disconnect(start_of(*plan, LinkId{link}));
    const SwitchGraph graph(fabric);
    EXPECT_TRUE(repair(graph, baseline.graph, baseline.routing, 1, baseline.loads(1)).forwarding ==
                repair(graph, baseline.graph, baseline.routing, 1, nullptr).forwarding)
        << link;
  }
}

TEST(FatTree, EachLidOffsetIsAGoodRoutingOverAnotherSpine) {
  const auto plan = routed("fattree:8x4 hosts=4 lmc=2 tangle=1");
  const SwitchGraph& graph = plan->graph;
  const std::vector<Endpoint> hosts = hosts_by_name(plan->fabric, graph);
  for (unsigned offset = 1; offset < 4; ++offset) {
    ForwardingTables shifted = plan->tables.forwarding;
    for (const Endpoint& host : hosts) {
      std::ranges::copy(shifted.toward(static_cast<Lid>(raw(host.base_lid) + offset)),
                        shifted.toward(host.base_lid).begin());
    }
    EXPECT_EQ(shift_of(*plan, shifted), 1) << offset;
  }
  for (const Endpoint& host : std::span(hosts).subspan(4)) {
    std::set<PortNumber> ports;
    for (const Lid lid : host.lids())
      ports.insert(plan->tables.forwarding.at(hosts.front().at, lid));
    EXPECT_EQ(ports.size(), 4U);
  }
}

TEST(FatTree, AnAggregationNodeIsRoutedButIsNoHost) {
  const auto with = routed("fattree:8x4 hosts=4 aggregation=1");
  const auto without = routed("fattree:8x4 hosts=4");
  EXPECT_EQ(with->graph.host_count, 32U);
  EXPECT_EQ(with->graph.endpoints.size(), 32U + 2 * 12);
  EXPECT_EQ(measure(with->graph, with->tables).max_load,
            measure(without->graph, without->tables).max_load);
}

TEST(FatTree, TablesAreTheSameForAnyThreadCountAndInstructionSet) {
  const char* shape = "fattree3:18 hosts=9 cut=1 off=2";
  const auto one = routed(shape, {.threads = 1});
  ASSERT_GT(one->graph.host_count, tuning::ranks_per_run);
  ASSERT_GT(threads_worth(one->graph.switches.size() * one->graph.lid_limit, 3), 1U);
  hwy::DisableTargets(~(HWY_SCALAR | HWY_EMU128));
  const auto three = routed(shape, {.threads = 3});
  hwy::DisableTargets(0);
  EXPECT_TRUE(one->tables.forwarding == three->tables.forwarding);
}

TEST(Ranks, FollowRailsAndNamesUnlessFilesSayOtherwise) {
  const RoutedFabric seen(generate_fabric("fattree:4x2 hosts=2 rails=2"));
  const auto names = [&](const std::vector<Endpoint>& hosts) {
    std::string text;
    for (const Endpoint& host : hosts) {
      const std::string& name = seen.fabric.nodes[host.port.node].name;
      text += {name[4], name.back(), ' '};
    }
    return text;
  };
  const std::vector<Endpoint> plain = rank_hosts(seen, {}).compute;
  EXPECT_EQ(names(plain), "01 11 21 31 02 12 22 32 ");

  const auto guid = [&](std::size_t rank) { return seen.fabric.port(plain[rank].port).guid; };
  const RankedHosts ranked =
      rank_hosts(seen, {{guid(3), guid(2)}, {guid(0), guid(1), guid(2), guid(3)}, {guid(0)}, {}});
  EXPECT_EQ(names(ranked.compute), "31 21 11 ");
  EXPECT_EQ(names(ranked.others), "01 02 12 22 32 ");
}

TEST(Ranks, AFileOfGuidsReadsAsPeopleSaveIt) {
  EXPECT_THAT(parse_guid_list("\xef\xbb\xbf# spines\r\n0x1a  # first\r\n\r\n\t2B name", "f"),
              ElementsAre(Guid{0x1a}, Guid{0x2b}));
  EXPECT_THAT([] { parse_guid_list("0x1\n0x2g\n", "f"); },
              testing::ThrowsMessage<std::runtime_error>(testing::StartsWith("f:2: ")));
}

}  // namespace
}  // namespace osmlash
