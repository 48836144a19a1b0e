#include "fabric/cabling_check.h"

#include <gmock/gmock.h>

#include "fabric/generate/generate.h"
#include "fabric/io/topology.h"
#include "fabric/slow_cables.h"

namespace osmlash {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

// A generated fabric, and an operator's hands. Hosts are on a leaf's lowest ports.
struct Recabled {
  explicit Recabled(std::string_view shape) : fabric(generate_fabric(shape)) {}

  PortRef at(std::string_view name, unsigned port) const {
    const auto found = std::ranges::find(fabric.nodes, name, &Node::name);
    return {static_cast<NodeId>(found - fabric.nodes.begin()), static_cast<PortNumber>(port)};
  }
  PortRef peer(PortRef end) const { return fabric.port(end).peer.value_or(end); }
  PortRef spare(std::string_view name) {
    auto& ports = fabric.nodes[at(name, 0).node].ports;
    ports.push_back(ports.back());
    ports.back().peer.reset();
    return at(name, static_cast<unsigned>(ports.size() - 1));
  }
  void move(PortRef end, PortRef to) {
    fabric.disconnect(end);
    fabric.connect(end, to);
  }
  void swap(PortRef a, PortRef b) {
    const PortRef far = peer(a);
    fabric.connect(a, peer(b));
    fabric.connect(b, far);
  }
  void set_rate(PortRef end, std::uint32_t mbps) {
    fabric.port(end).mbps = fabric.port(peer(end)).mbps = mbps;
  }

  static std::vector<std::string> sentences(const std::vector<CablingFinding>& findings) {
    std::vector<std::string> all;
    all.reserve(findings.size());
    for (const CablingFinding& finding : findings) {
      all.push_back(std::string(name_of(finding.kind)) + ": " + finding.what + " " + finding.cost);
    }
    return all;
  }
  std::vector<CablingFinding> findings() const {
    return check_cabling(fabric, SwitchGraph(fabric));
  }
  std::vector<std::string> said() const { return sentences(findings()); }
  std::vector<std::string> against(const Fabric& plan) const {
    return sentences(compare_with_plan(fabric, plan));
  }

  Fabric fabric;
};

TEST(CablingCheck, FindsNothingInAHealthyFabricOfAnyShape) {
  for (const std::string shape : {"ring:4",
                                  "ring:10",
                                  "mesh:2x3",
                                  "mesh:4x4",
                                  "mesh:2x2x3",
                                  "torus:4x4",
                                  "torus:3x4x5",
                                  "hyperx:4x4",
                                  "hyperx:2x2x2",
                                  "fattree:2x1",
                                  "fattree:8x4",
                                  "fattree:4x8",
                                  "fattree3:2",
                                  "fattree3:4",
                                  "fattree3:8",
                                  "dragonfly:4x2",
                                  "dragonflyplus:2x2",
                                  "dragonflyplus:3x4",
                                  "dragonflyplus:6x2",
                                  "slimfly:5",
                                  "random:20x4",
                                  "random:8x6"}) {
    for (const char* keys : {"", " hosts=1", " hosts=0", " rails=2 tangle=1",
                             " trunk=2 aggregation=1", " off=30", " rails=2 off=50 seed=2"}) {
      const Recabled healthy(shape + keys);
      EXPECT_THAT(healthy.said(), IsEmpty()) << shape << keys;
      EXPECT_THAT(healthy.against(healthy.fabric), IsEmpty()) << shape << keys;
    }
  }
}

TEST(CablingCheck, FindsOnlyMissingUplinksWhereCablesAreOnlyMissing) {
  for (const std::string shape : {"fattree:8x4", "fattree3:8", "dragonflyplus:5x4", "torus:4x4"}) {
    for (const char* damage : {" cut=5", " cut=20", " cut=40", " dead=3"}) {
      for (const char* seed : {" seed=1", " seed=2", " seed=3"}) {
        EXPECT_THAT(Recabled(shape + damage + seed).said(),
                    testing::Each(StartsWith("fewer_uplinks")))
            << shape << damage << seed;
      }
    }
  }
}

TEST(CablingCheck, TakesNeitherAnEmptyPodNorAHostOnASpineForAFault) {
  Recabled tree("fattree3:6");
  for (const char* leaf : {"switch0", "switch1", "switch2", "switch3"}) {
    for (unsigned port = 1; port <= 4; ++port) tree.fabric.disconnect(tree.at(leaf, port));
  }
  tree.fabric.connect(tree.at("node0 HCA-1", 1), tree.spare("switch30"));
  tree.fabric.connect(tree.at("node1 HCA-1", 1), tree.spare("switch44"));
  EXPECT_THAT(tree.said(), IsEmpty());
}

TEST(CablingCheck, NamesBothAdaptersOfAServerWhoseCablesAreSwapped) {
  for (const char* shape : {"fattree:8x4 rails=2", "fattree:8x4 rails=4", "fattree3:8 rails=8"}) {
    Recabled tree(shape);
    tree.swap(tree.at("node1 HCA-1", 1), tree.at("node1 HCA-2", 1));
    EXPECT_THAT(
        tree.said(),
        ElementsAre(StartsWith("wrong_rail: \"node1 HCA-1\" port 1 is on the wrong rail, at "
                               "\"switch1\" port 2; it belongs on \"switch0\"."),
                    HasSubstr("\"node1 HCA-2\"")));
    EXPECT_THAT(tree.findings().at(0).ports,
                ElementsAre(tree.at("switch1", 2), tree.at("node1 HCA-1", 1)));
  }
}

TEST(CablingCheck, AServerOfAnotherMakeOrWithADeadAdapterIsOnNoWrongRail) {
  Recabled tree("fattree:8x4 rails=2");
  tree.fabric.nodes[tree.at("node1 HCA-2", 1).node].name = "node1 HCA-3";
  tree.fabric.nodes[tree.at("node1 HCA-1", 1).node].name = "node1 HCA-2";
  tree.fabric.disconnect(tree.at("node5 HCA-1", 1));
  EXPECT_THAT(tree.said(), IsEmpty());
}

TEST(CablingCheck, NamesAMissingUplinkWithItsPortAndItsCost) {
  Recabled tree("fattree:8x4");
  tree.fabric.disconnect(tree.at("switch3", 6));
  EXPECT_THAT(tree.said(),
              ElementsAre("fewer_uplinks: \"switch3\" has 3 uplinks where its peers have 4: 0 of 1 "
                          "to \"switch9\" (nothing in port 6). Its 4 hosts can lose 25% of the "
                          "bandwidth to other leaves."));
  EXPECT_THAT(tree.findings().at(0).ports, ElementsAre(tree.at("switch3", 6)));
  tree.fabric.disconnect(tree.at("switch3", 1));
  EXPECT_TRUE(tree.findings().at(0).is_harmless);
}

TEST(CablingCheck, NamesAnUplinkOnTheWrongSpine) {
  Recabled tree("fattree:8x2 trunk=2");
  tree.move(tree.at("switch3", 7), tree.spare("switch8"));
  EXPECT_THAT(tree.said(),
              ElementsAre(AllOf(HasSubstr("\"switch3\" has uneven uplinks: 3 to \"switch8\" (ports "
                                          "5, 6, 7), but 1 of 2 to \"switch9\"."),
                                HasSubstr("25%"))));
}

// Switches 0 to 17 are leaves, 18 to 35 spines and the rest cores.
TEST(CablingCheck, NamesACableThatLeavesItsLevelOrItsPod) {
  for (const auto& [far, kind] :
       {std::pair("switch40", "skipped_level"), std::pair("switch9", "same_level"),
        std::pair("switch30", "other_pod")}) {
    Recabled tree("fattree3:6");
    const PortRef wrong = tree.spare(far);
    tree.move(tree.at("switch1", 5), wrong);
    EXPECT_THAT(tree.said(), ElementsAre(StartsWith(kind), HasSubstr("\"switch1\" has 2 uplinks")));
    EXPECT_THAT(tree.findings().at(0).ports,
                testing::UnorderedElementsAre(tree.at("switch1", 5), wrong));
  }
  Recabled tree("fattree3:6");
  tree.fabric.connect(tree.spare("switch18"), tree.spare("switch25"));
  EXPECT_THAT(tree.said(), ElementsAre(StartsWith("same_level")));
}

TEST(CablingCheck, KeepsControlCharactersOutOfItsSentences) {
  Recabled tree("fattree:8x4");
  tree.fabric.disconnect(tree.at("switch3", 6));
  tree.fabric.nodes[tree.at("switch3", 0).node].name = "a\nb";
  EXPECT_THAT(tree.said(), ElementsAre(HasSubstr("\"a\\x0ab\"")));
}

TEST(CablingPlan, NamesEachKindOfDifference) {
  Recabled tree("fattree:4x2");
  const Fabric plan = tree.fabric;
  tree.fabric.disconnect(tree.at("switch0", 5));
  tree.set_rate(tree.at("switch1", 5), 56'000);
  tree.move(tree.at("node8 HCA-1", 1), tree.spare("switch3"));
  tree.move(tree.at("node9 HCA-1", 1), tree.spare("switch2"));
  tree.fabric.connect(tree.spare("switch4"), tree.spare("switch5"));
  EXPECT_THAT(
      tree.against(plan),
      ElementsAre("missing: The cable from \"switch0\" port 5 to \"switch4\" port 1 is missing. "
                  "\"switch0\" and \"switch4\" are joined by 0 of 1 planned cable.",
                  HasSubstr("runs at 4xFDR; the plan has 4xEDR. It carries 44% less."),
                  HasSubstr("\"node8 HCA-1\" port 1 leads to \"switch3\" port 7; the plan has "
                            "\"switch2\" port 1. \"node8 HCA-1\" needs uplinks"),
                  AllOf(HasSubstr("node9"), HasSubstr("costs nothing")), StartsWith("unplanned")));
}

TEST(CablingPlan, NamesAMissingSwitchOnceAndKnowsASpareByItsPlace) {
  const Fabric plan = generate_fabric("fattree:4x2");
  Recabled tree("fattree:4x2 seed=2");
  for (const char* name : {"switch1", "switch2", "node5 HCA-1"}) {
    tree.fabric.nodes[tree.at(name, 0).node].name = "Quantum Mellanox Technologies";
  }
  EXPECT_THAT(tree.against(plan), IsEmpty());
  EXPECT_THAT(Recabled("fattree:3x2").against(generate_fabric("fattree:3x3")),
              ElementsAre("missing: The switch \"switch5\" is missing. The fabric lacks its "
                          "3 cables to switches."));
}

TEST(CablingPlan, MayBeWrittenByHandWithTheNamesOfServers) {
  const Fabric plan = parse_topology(R"(Switch 8 "switch0"
[1] "node0"[1]
[2] "node7"[1]
Hca 1 "node0"
[1] "switch0"[1]
Hca 1 "node7"
[1] "switch0"[2]
)",
                                     "plan");
  EXPECT_THAT(Recabled("mesh:1 hosts=2 aggregation=1").against(plan),
              ElementsAre(HasSubstr("leads to \"node1 HCA-1\" port 1; the plan has \"node7\"")));
}

TEST(SlowCables, IncludeThoseOfASpineThatIsSlowOnEveryPort) {
  for (const auto& [shape, name, cables] :
       {std::tuple("fattree:4x2", "switch4", 4U), std::tuple("fattree3:6", "switch20", 6U),
        std::tuple("fattree3:6", "switch40", 6U)}) {
    Recabled tree(shape);
    for (unsigned port = 1; port <= cables; ++port) tree.set_rate(tree.at(name, port), 56'000);
    const auto slow = find_slow_cables(tree.fabric, SwitchGraph(tree.fabric));
    ASSERT_EQ(slow.size(), cables) << shape << name;
    EXPECT_EQ(rate_name_of(tree.fabric.port(slow.front().usual)), "4xEDR");
  }
}

}  // namespace
}  // namespace osmlash
