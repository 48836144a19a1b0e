#include "verify/bandwidth.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "fabric/generate/generate.h"
#include "fabric/host_order.h"
#include "fabric/slow_cables.h"
#include "tests/unit/random_tables.h"
#include "verify/congestion.h"

namespace osmlash {
namespace {

void set_rate(Fabric& fabric, PortRef at, std::uint8_t width, std::uint32_t mbps) {
  for (const PortRef end : {at, fabric.port(at).peer.value_or(at)}) {
    fabric.port(end).width = width;
    fabric.port(end).mbps = mbps;
  }
}

// node0 to node3 - switch0 - switch1 - node4 to node7
struct Dumbbell {
  explicit Dumbbell(std::uint32_t middle_mbps = 100'000)
      : fabric([&] {
          Fabric made = generate_fabric("ring:2");
          set_rate(made, {NodeId{0}, PortNumber{5}}, 4, middle_mbps);
          return made;
        }()) {}

  Ranks nodes(const std::vector<std::size_t>& numbers) const {
    Ranks chosen;
    for (const std::size_t number : numbers) chosen.push_back(hosts[number]);
    return chosen;
  }
  Collectives run(const std::vector<JobGroups>& jobs) const {
    return measure_collectives(graph, forwarding, jobs);
  }

  Fabric fabric;
  SwitchGraph graph{fabric};
  ForwardingTables forwarding = shortest_path_tables(graph);
  Ranks hosts = hosts_by_name(fabric, graph);
};

TEST(HostOrder, NumbersCountAsNumbersAndEqualNamesGoByGuid) {
  Fabric fabric = generate_fabric("ring:3");
  fabric.nodes[NodeId{3}].name = fabric.nodes[NodeId{4}].name = "node99";
  const Ranks hosts = hosts_by_name(fabric, SwitchGraph(fabric));
  ASSERT_EQ(hosts.size(), 12U);
  EXPECT_EQ(fabric.nodes[hosts[7].port.node].name, "node9 HCA-1");
  EXPECT_EQ(fabric.nodes[hosts[8].port.node].name, "node10 HCA-1");
  EXPECT_LT(fabric.port(hosts[10].port).guid, fabric.port(hosts[11].port).guid);
}

// In the steps 1 to 7, the cable carries 1, 2, 3, 4, 3, 2 and 1 flows each way. The steps are
// drawn at random, which gives the figures a standard error of 0.02.
TEST(Collectives, AnAllToAllSharesTheCableInTheMiddle) {
  const Dumbbell net;
  const Collectives all = net.run({{net.hosts}});
  EXPECT_NEAR(all.shift.share, (2 * 8 + 2 * 6 + 2 * 4 + 2) / 56.0, 0.06);
  EXPECT_NEAR(all.shift_slowest.share, (2 + 1 + 2 / 3.0 + 0.25) / 7, 0.06);
  EXPECT_DOUBLE_EQ(all.ring.share, 1);
  EXPECT_NEAR(all.shift.gbps, 100 * all.shift.share, 1e-9);
}

TEST(Collectives, ARingKeepsThePaceOfItsOwnJobsSlowestFlow) {
  const Dumbbell net;
  const Ranks across = net.nodes({0, 4, 1, 5});
  const Ranks local = net.nodes({2, 3});
  EXPECT_DOUBLE_EQ(net.run({{across}, {}, {local}}).ring.share, (4 * 0.5 + 2) / 6);
  EXPECT_DOUBLE_EQ(net.run({{across, local, net.nodes({7})}}).ring.share, 0.5);
  EXPECT_DOUBLE_EQ(net.run({{net.nodes({0, 4})}, {net.nodes({1, 5})}}).shift.share, 0.5);
  EXPECT_DOUBLE_EQ(net.run({}).shift.share, 0);
}

TEST(Collectives, FeelLinkSpeeds) {
  const Dumbbell slow(25'000);
  const Collectives held_back = slow.run({{slow.nodes({0, 4})}});
  EXPECT_DOUBLE_EQ(held_back.ring.share, 0.25);
  EXPECT_DOUBLE_EQ(held_back.ring.gbps, 25);
  const Dumbbell fast(800'000);
  const Collectives hosts_limit = fast.run({{fast.nodes({0, 4, 1, 5})}});
  EXPECT_DOUBLE_EQ(hosts_limit.ring.share, 1);
  EXPECT_DOUBLE_EQ(hosts_limit.ring.gbps, 100);
}

TEST(Bandwidth, TheEstimateIsNearTheFullFigureOnAnyNumberOfThreads) {
  const Fabric fabric = generate_fabric("torus:4x4");
  const SwitchGraph graph(fabric);
  const ForwardingTables tables = shortest_path_tables(graph);
  const JobGroups job{hosts_by_name(fabric, graph)};
  const BandwidthEstimate estimate = estimate_bandwidth(graph, tables, job[0]);
  EXPECT_NEAR(estimate.pairings, measure_pairings(graph, tables).share, 0.03);
  EXPECT_NEAR(estimate.shift, measure_collectives(graph, tables, {&job, 1}).shift.share, 0.05);
  EXPECT_EQ(estimate.pairings, estimate_bandwidth(graph, tables, job[0], 3).pairings);
  EXPECT_EQ(estimate.shift, estimate_bandwidth(graph, tables, job[0], 64).shift);
}

std::optional<std::vector<LinkId>> links_crossed(const RandomTables& random,
                                                 verify::HostFlow flow) {
  std::vector<LinkId> path;
  for (SwitchId at = flow.source->at; path.size() < 64; at = random.graph.links[path.back()].to) {
    const PortNumber out = random.tables.forwarding.at(at, flow.destination->base_lid);
    if (at == flow.destination->at) {
      return out == flow.destination->switch_port ? std::optional(path) : std::nullopt;
    }
    if (path.emplace_back(random.graph.link_at(at, out)) == no_link) break;
  }
  return std::nullopt;
}

TEST(Congestion, AgreesWithFollowingFlowByFlowOnRandomTables) {
  for (unsigned seed = 0; seed < 200 && !HasFailure(); ++seed) {
    const RandomTables random(seed);
    const auto& ends = random.graph.endpoints;
    std::vector<verify::HostFlow> flows;
    std::vector<LinkId> crossed;
    for (std::size_t i = 0; i < ends.size(); ++i) {
      flows.push_back({&ends[i], &ends[(i * i + seed) % ends.size()]});
      const auto path = links_crossed(random, flows.back());
      if (path) crossed.insert(crossed.end(), path->begin(), path->end());
    }
    verify::Congestion congestion(random.graph, random.tables.forwarding);
    const auto rates = congestion.rates_of(flows);
    for (std::size_t i = 0; i < flows.size(); ++i) {
      const auto path = links_crossed(random, flows[i]);
      double share = path ? 1 : 0;
      for (const LinkId link : path.value_or(std::vector<LinkId>{})) {
        share = std::min(share, 1 / static_cast<double>(std::ranges::count(crossed, link)));
      }
      EXPECT_EQ(rates[i].share, share) << "seed " << seed;
    }
  }
}

std::vector<std::string> slow_rates(const Fabric& fabric) {
  std::vector<std::string> found;
  for (const SlowCable& cable : find_slow_cables(fabric, SwitchGraph(fabric))) {
    found.push_back(rate_name_of(fabric.port(cable.from)) + " among " +
                    rate_name_of(fabric.port(cable.usual)));
  }
  return found;
}

// The hosts of a leaf are on its ports 1 to 4, and its two cables to the spines on 5 and 6.
TEST(SlowCables, AreThoseBelowTheirPeersSlowestFirst) {
  Fabric fabric = generate_fabric("fattree:4x2");
  EXPECT_THAT(slow_rates(fabric), testing::IsEmpty());
  set_rate(fabric, {NodeId{0}, PortNumber{5}}, 4, 56'000);
  set_rate(fabric, {NodeId{1}, PortNumber{2}}, 1, 25'000);
  set_rate(fabric, {NodeId{2}, PortNumber{2}}, 4, 0);
  EXPECT_THAT(slow_rates(fabric), testing::ElementsAre("1xEDR among 4xEDR", "4xFDR among 4xEDR"));
}

TEST(SlowCables, AnOlderLeafOrOneFasterCableMakesNone) {
  Fabric fabric = generate_fabric("fattree:4x2");
  for (const PortNumber port : IdRange<PortNumber>(1, 7)) {
    set_rate(fabric, {NodeId{0}, port}, 4, 56'000);
  }
  set_rate(fabric, {NodeId{1}, PortNumber{1}}, 4, 200'000);
  set_rate(fabric, {NodeId{2}, PortNumber{5}}, 4, 200'000);
  EXPECT_THAT(slow_rates(fabric), testing::IsEmpty());
}

}  // namespace
}  // namespace osmlash
