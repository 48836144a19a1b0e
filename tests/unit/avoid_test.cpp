#include "fabric/avoid.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "fabric/generate/generate.h"
#include "fabric/switch_graph.h"

namespace osmlash {
namespace {

std::vector<PortRef> all_ports_of(const Fabric& fabric) {
  std::vector<PortRef> ports;
  for (const NodeId node : fabric.nodes.ids()) {
    for (const PortNumber port : fabric.nodes[node].ports.ids()) ports.push_back({node, port});
  }
  return ports;
}

TEST(AvoidableCables, LeavesASpanningTreeAndEveryHostWhenAllAreSuspect) {
  Fabric fabric = generate_fabric("torus:4x3 hosts=2");
  std::vector<PortRef> suspects = all_ports_of(fabric);
  const std::vector<PortRef> avoided = avoidable_cables(fabric, suspects);
  std::ranges::reverse(suspects);
  EXPECT_EQ(avoidable_cables(fabric, suspects), avoided);

  for (const PortRef end : avoided) fabric.disconnect(end);
  const SwitchGraph graph(fabric);
  EXPECT_EQ(graph.links.size(), 2U * 11);
  EXPECT_EQ(graph.host_count, 24U);
  EXPECT_THAT(distances_from(graph, SwitchId{0}), testing::Each(testing::Ne(unreachable)));
}

TEST(AvoidableCables, KeepsTheFasterOfASwitchsLastTwo) {
  Fabric fabric = generate_fabric("ring:5 hosts=1");
  const SwitchGraph graph(fabric);
  const NodeId node = graph.switches[SwitchId{0}].node;
  const PortRef left{node, graph.links[LinkId{0}].from_port};
  const PortRef right{node, graph.links[LinkId{1}].from_port};
  const std::vector suspects{left, *fabric.port(right).peer};
  EXPECT_THAT(avoidable_cables(fabric, suspects), testing::ElementsAre(right));
  fabric.port(right).mbps *= 2;
  EXPECT_THAT(avoidable_cables(fabric, suspects), testing::ElementsAre(left));
}

}  // namespace
}  // namespace osmlash
