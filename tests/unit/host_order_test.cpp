#include "fabric/host_order.h"

#include <gmock/gmock.h>

#include "engine/ranks.h"
#include "fabric/generate/generate.h"
#include "fabric/io/hostlist.h"
#include "fabric/io/node_names.h"
#include "fabric/io/topology.h"
#include "fabric/slow_cables.h"

namespace osmlash {
namespace {

std::vector<NodeId> ranked_nodes(const Fabric& fabric, const TreeHints& hints = {}) {
  std::vector<NodeId> nodes;
  for (const Endpoint& host : rank_hosts(RoutedFabric(fabric), hints).compute) {
    nodes.push_back(host.port.node);
  }
  return nodes;
}

TEST(HostOrder, HostsWithoutANameOfTheirOwnFollowTheirPorts) {
  const Fabric named = generate_fabric("fattree3:6");
  for (const char* name : {"MT4129 ConnectX7   Mellanox Technologies", "localhost HCA-1", "",
                           "localhost.localdomain mlx5_0", "rocky", "ubuntu mlx5_0"}) {
    Fabric fabric = named;
    for (Node& node : fabric.nodes) {
      if (node.is_host()) node.name = name;
    }
    EXPECT_EQ(ranked_nodes(fabric), ranked_nodes(named)) << name;
  }
}

TEST(HostOrder, AFewOfThemKeepTheirPlacesAmongNamedOnes) {
  const Fabric named = generate_fabric("fattree:4x2");
  const std::vector<NodeId> order = ranked_nodes(named);
  Fabric fabric = named;
  for (const unsigned rank : {0U, 3U, 4U, 6U, 8U, 9U, 10U, 11U, 15U}) {
    fabric.nodes[order[rank]].name =
        rank % 2 == 0 ? "localhost HCA-1" : "MT4123 Mellanox Technologies";
  }
  EXPECT_EQ(ranked_nodes(fabric), order);
  const std::vector<Endpoint> hosts = hosts_by_name(fabric, SwitchGraph(fabric));
  EXPECT_TRUE(
      std::ranges::equal(hosts, order, {}, [](const Endpoint& end) { return end.port.node; }));
}

TEST(HostOrder, TheAdaptersOfAServerMayShareItsName) {
  Fabric fabric = generate_fabric("fattree:4x2 rails=2");
  for (Node& node : fabric.nodes) node.name = std::string(server_of(node));
  EXPECT_THAT(named_servers(fabric, SwitchGraph(fabric)),
              testing::AllOf(testing::SizeIs(8), testing::Each(testing::SizeIs(2))));
}

TEST(HostOrder, AListOfComputeNodesThatLeavesMostOutIsIgnoredWithAWarning) {
  const RoutedFabric seen(generate_fabric("fattree:4x2"));
  const std::vector<NodeId> order = ranked_nodes(seen.fabric);
  TreeHints hints;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    (rank % 4 == 1 ? hints.compute_nodes : hints.io_nodes)
        .push_back(seen.fabric.nodes[order[rank]].guid);
  }
  EXPECT_EQ(rank_hosts(seen, hints).compute.size(), 4U);
  EXPECT_EQ(compute_list_problem(seen, hints), "");
  hints.io_nodes.clear();
  EXPECT_EQ(ranked_nodes(seen.fabric, hints), order);
  EXPECT_THAT(compute_list_problem(seen, hints), testing::HasSubstr("leaves out 12 of 16 hosts"));
}

constexpr std::string_view mixed_leaf = R"(devid=0xd2f2
Switch 8 "S-0000000000000010" # "leaf" enhanced port 0 lid 1 lmc 0
[1] "H-0000000000000020"[1](21) # "a" lid 2 4xFDR10
[2] "H-0000000000000030"[1](31) # "b" lid 3 4xFDR10
[3] "H-0000000000000040"[1](41) # "c" lid 4 4xQDR
[6] "H-0000000000000050"[1](51) # "sharp1" lid 5 4xFDR10
[7] "H-0000000000000060"[1](61) # "Mellanox Technologies Aggregation Node" lid 6 4xFDR10
[8] "R-0000000000000070"[1](71) # "leaf/RT" lid 7 1xQDR
devid=0xcf09
Ca 1 "H-0000000000000050" # "sharp1"
[1](51) "S-0000000000000010"[6] # lid 5 lmc 0 "leaf" lid 1 4xFDR10
Ca 1 "H-0000000000000020" # "a"
[1](21) "S-0000000000000010"[1] # lid 2 lmc 0 "leaf" lid 1 4xFDR10
Ca 1 "H-0000000000000030" # "b"
[1](31) "S-0000000000000010"[2] # lid 3 lmc 0 "leaf" lid 1 4xFDR10
Ca 1 "H-0000000000000040" # "c"
[1](41) "S-0000000000000010"[3] # lid 4 lmc 0 "leaf" lid 1 4xQDR
Ca 1 "H-0000000000000060" # "Mellanox Technologies Aggregation Node"
[1](61) "S-0000000000000010"[7] # lid 6 lmc 0 "leaf" lid 1 4xFDR10
Rt 1 "R-0000000000000070" # "leaf/RT"
[1](71) "S-0000000000000010"[8] # lid 7 lmc 0 "leaf" lid 1 1xQDR
)";

TEST(Hosts, AreNeitherRoutersNorAggregationNodesUnderAnyName) {
  Fabric fabric = parse_topology(mixed_leaf, "f");
  NodeNameMap("0x60 \"sharp2\"", "map").rename_nodes(fabric);
  const SwitchGraph graph(fabric);
  EXPECT_EQ(graph.host_count, 3U);
  EXPECT_EQ(graph.endpoints.size(), 7U);
  EXPECT_EQ(parse_topology(format_topology(fabric), "f"), fabric);
}

TEST(Hosts, OneOnQdrIsSlowAmongFdr10) {
  const Fabric fabric = parse_topology(mixed_leaf, "f");
  const auto slow = find_slow_cables(fabric, SwitchGraph(fabric));
  ASSERT_EQ(slow.size(), 1U);
  EXPECT_EQ(rate_name_of(fabric.port(slow[0].from)), "4xQDR");
  EXPECT_EQ(rate_name_of(fabric.port(slow[0].usual)), "4xFDR10");
}

TEST(Hostlist, IsWrittenShortAndInTheGivenOrder) {
  for (const char* list : {"", "login", "n[8-11,3],m7,n[01-03,5]", "n[098-101],r1n[1-2],r2n1,a,a",
                           "n[9,010-011]", "x12345678901234567890123,x12345678901234567890124"}) {
    EXPECT_EQ(compress_hostlist(expand_hostlist(list, 100)), list);
  }
}

}  // namespace
}  // namespace osmlash
