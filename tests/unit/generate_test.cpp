#include "fabric/generate/generate.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "fabric/switch_graph.h"

namespace osmlash {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

unsigned diameter(const SwitchGraph& graph) {
  std::uint16_t longest = 0;
  for (const SwitchId sw : graph.switches.ids()) {
    longest = std::max(longest, std::ranges::max(distances_from(graph, sw)));
  }
  return longest;
}

std::vector<std::uint64_t> cabling(const Fabric& fabric) {
  std::vector<std::uint64_t> ends;
  for (const Node& node : fabric.nodes) {
    for (const Port& port : node.ports) {
      ends.push_back(port.peer ? raw(fabric.nodes[port.peer->node].guid) + raw(port.peer->port)
                               : 0);
    }
  }
  return ends;
}

TEST(Generate, ShapesHaveTheirTextbookSizes) {
  struct Case {
    const char* words;
    std::size_t switches, cables, hosts, diameter;
  };
  for (const Case& expected : {
           Case{"ring:1", 1, 0, 4, 0},
           Case{"ring:2 hosts=0", 2, 1, 0, 1},
           Case{"ring:7 hosts=1 trunk=2", 7, 14, 7, 3},
           Case{"mesh:3x4", 12, 17, 48, 5},
           Case{"torus:4x4x2", 32, 80, 128, 5},
           Case{"hyperx:4x3 hosts=2", 12, 30, 24, 2},
           Case{"dragonfly:4x2", 36, 90, 144, 3},
           Case{"dragonflyplus:3x4", 24, 60, 48, 3},
           Case{"slimfly:5 hosts=1", 50, 175, 50, 2},
           Case{"fattree:6x3 aggregation=1", 9, 18, 24, 2},
           Case{"fattree3:4 hosts=2 lmc=2", 20, 32, 16, 4},
       }) {
    SCOPED_TRACE(expected.words);
    const SwitchGraph graph(generate_fabric(expected.words));
    EXPECT_EQ(graph.switches.size(), expected.switches);
    EXPECT_EQ(graph.links.size(), 2 * expected.cables);
    EXPECT_EQ(graph.host_count, expected.hosts);
    EXPECT_EQ(diameter(graph), expected.diameter);
  }
}

TEST(Generate, RandomFabricsAreNearlyRegularWithoutParallelCables) {
  const SwitchGraph graph(generate_fabric("random:64x6"));
  std::set<std::pair<SwitchId, SwitchId>> neighbours;
  for (const Link& link : graph.links) neighbours.emplace(link.from, link.to);
  EXPECT_EQ(neighbours.size(), graph.links.size());
  EXPECT_GE(graph.links.size(), 64U * 6 - 4);
  for (const Switch& sw : graph.switches) EXPECT_LE(sw.link_count, 6U);
}

TEST(Generate, HeavyDamageLeavesItConnected) {
  for (int seed = 0; seed < 30; ++seed) {
    const std::string words = "torus:5x5 tangle=1 seed=" + std::to_string(seed);
    const SwitchGraph cut(generate_fabric(words + " cut=52"));
    EXPECT_EQ(cut.links.size(), 2U * 24);
    EXPECT_LT(diameter(cut), unreachable);
    const SwitchGraph dead(generate_fabric(words + " dead=15"));
    EXPECT_EQ(dead.switches.size(), 10U);
    EXPECT_EQ(dead.host_count, 40U);
    EXPECT_LT(diameter(dead), unreachable);
  }
}

TEST(Generate, TheSeedAloneDecides) {
  const auto first = cabling(generate_fabric("random:20x4 cut=5 tangle=1"));
  EXPECT_EQ(first, cabling(generate_fabric(" random:20x4\ttangle=1 cut=5.0 seed=1\n")));
  EXPECT_NE(first, cabling(generate_fabric("random:20x4 cut=5 tangle=1 seed=2")));
}

TEST(Generate, GuidsAreDistinctAndShuffled) {
  std::vector<Guid> guids;
  for (const Node& node : generate_fabric("torus:12x12 hosts=30").nodes) guids.push_back(node.guid);
  EXPECT_FALSE(std::ranges::is_sorted(guids));
  EXPECT_EQ(std::set(guids.begin(), guids.end()).size(), guids.size());
}

TEST(Generate, AServerHasAnAdapterOnEachRailOrIsOff) {
  const Fabric fabric = generate_fabric("fattree:8x2 hosts=5 rails=4 off=30");
  std::map<std::string, std::vector<NodeId>> leaves_of;
  for (const Node& node : fabric.nodes) {
    const auto peer = node.ports.back().peer;
    if (node.is_switch() || !peer) continue;
    leaves_of[node.name.substr(0, node.name.find(' '))].push_back(peer->node);
    EXPECT_TRUE(node.name.ends_with("HCA-" + std::to_string(raw(peer->node) % 4 + 1)));
  }
  EXPECT_EQ(leaves_of.size(), 7U);
  for (const auto& [server, leaves] : leaves_of) {
    ASSERT_EQ(leaves.size(), 4U);
    EXPECT_EQ(raw(leaves.front()), server < "node5" ? 0U : 4U);
  }
}

TEST(Generate, LidsAreAlignedOrAbsent) {
  for (const Endpoint& end : SwitchGraph(generate_fabric("ring:3 lmc=3")).endpoints) {
    EXPECT_EQ(end.lid_count, end.is_host() ? 8 : 1);
    EXPECT_EQ(raw(end.base_lid) % end.lid_count, 0);
  }
  EXPECT_TRUE(SwitchGraph(generate_fabric("ring:3 lids=0")).endpoints.empty());
}

TEST(Generate, RefusalsNameTheCause) {
  for (const auto& [words, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "no shape"},
           {"cube:3", "torus:AxB"},
           {"fattree:4", "LEAVESxSPINES"},
           {"torus", "torus:AxB"},
           {"torus:4x0", "from 1 to"},
           {"ring:4 host=2", "hosts="},
           {"ring:4 hosts=-1", "from 0 to 254"},
           {"ring:4 cut=nan", "from 0 to 100"},
           {"ring:4 cut=50", "split"},
           {"ring:4 dead=4", "no switch"},
           {"ring:4 rails=3", "does not divide"},
           {"slimfly:9", "prime"},
           {"slimfly:21", "prime"},
           {"fattree3:5", "even"},
           {"random:4x4", "degree"},
           {"torus:40000x40000x40000x40000x40000", "LIDs"},
           {"fattree3:58 hosts=29", "LIDs"},
           {"ring:100 lmc=7", "LIDs"},
           {"hyperx:40000", "ports"},
           {"ring:4 hosts=253", "ports"},
       }) {
    EXPECT_THAT([&text = words] { generate_fabric(text); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(cause)))
        << words;
  }
}

}  // namespace
}  // namespace osmlash
