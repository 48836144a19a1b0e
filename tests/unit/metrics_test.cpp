#include "verify/metrics.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "tests/unit/random_tables.h"

namespace osmlash {
namespace {

using testing::Each;
using testing::ElementsAre;

Metrics measure_shortest_paths(const Fabric& fabric) {
  const SwitchGraph graph(fabric);
  return measure(graph, {shortest_path_tables(graph), {}, {}, {}});
}

// Adds one pair to the counts, if it is delivered.
void count_pair(const RandomTables& random, const Endpoint& source, const Endpoint& destination,
                Lid lid, Metrics& counts) {
  const auto& [fabric, graph, tables, traffic] = random;
  std::vector<LinkId> path;
  SwitchId at = source.at;
  while (at != destination.at || tables.forwarding.at(at, lid) != destination.switch_port) {
    const PortNumber out = tables.forwarding.at(at, lid);
    const auto& link_at = graph.switches[at].link_at;
    if (raw(out) >= link_at.size() || link_at[out] == no_link || path.size() > 64) return;
    path.push_back(link_at[out]);
    at = graph.links[path.back()].to;
  }
  const Sl sl = tables.path_sls.at(source.base_lid, lid);
  ++counts.pairs;
  ++counts.pairs_by_sl.at(raw(sl));
  counts.pairs_by_hops.resize(std::max(counts.pairs_by_hops.size(), path.size() + 1));
  ++counts.pairs_by_hops[path.size()];
  PortNumber in = source.switch_port;
  for (const LinkId id : path) {
    const Link& link = graph.links[id];
    const auto& sl2vl = tables.sl2vl.switches;
    ++counts.load[id];
    ++counts.hops_by_vl.at(sl2vl.empty() ? 0 : raw(sl2vl[link.from].at(in, link.from_port)[sl]));
    in = link.to_port;
  }
}

TEST(Metrics, AgreeWithCountingPairByPairOnRandomTables) {
  for (unsigned seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const RandomTables random(seed);
    Metrics counts;
    counts.load.resize(random.graph.links.size());
    for (const Endpoint& source : random.graph.endpoints) {
      for (const Endpoint& destination : random.graph.endpoints) {
        if (&source == &destination || !source.is_host() || !destination.is_host()) continue;
        for (const Lid lid : destination.lids())
          count_pair(random, source, destination, lid, counts);
      }
    }
    const Metrics metrics = measure(random.graph, random.tables, 1 + seed % 3);
    EXPECT_EQ(metrics.pairs, counts.pairs);
    EXPECT_EQ(metrics.load, counts.load);
    EXPECT_EQ(metrics.pairs_by_hops, counts.pairs_by_hops);
    EXPECT_EQ(metrics.pairs_by_sl, counts.pairs_by_sl);
    EXPECT_EQ(metrics.hops_by_vl, counts.hops_by_vl);
  }
}

TEST(Metrics, ARingOfFiveIsEvenlyLoaded) {
  const Metrics metrics = measure_shortest_paths(ring_with_hosts(5, 2));
  EXPECT_THAT(metrics.pairs_by_hops, ElementsAre(10, 40, 40));
  EXPECT_THAT(metrics.load, Each(12));
  EXPECT_EQ(metrics.max_load, 12U);
  EXPECT_DOUBLE_EQ(metrics.even_load, 12);
  EXPECT_DOUBLE_EQ(metrics.stretch, 1);
  EXPECT_EQ(metrics.max_hops, 2U);
}

TEST(Metrics, GoingOneWayRoundARingStretchesThePaths) {
  const SwitchGraph graph(ring_with_hosts(3, 1));
  Tables tables{shortest_path_tables(graph), {}, {}, {}};
  for (const Lid lid : IdRange<Lid>(0, graph.lid_limit)) {
    std::ranges::replace(tables.forwarding.toward(lid), PortNumber{2}, PortNumber{1});
  }
  EXPECT_DOUBLE_EQ(measure(graph, tables).stretch, 1.5);
}

// Of the three pairings of four hosts, one stays within the switches and two share the cable.
TEST(Metrics, BandwidthIsTheMeanShareOfALink) {
  Fabric fabric = ring_with_hosts(2, 2);
  fabric.disconnect({NodeId{0}, PortNumber{1}});
  EXPECT_NEAR(measure_shortest_paths(fabric).bandwidth, (1 + 0.5 + 0.5) / 3, 0.05);
  fabric.disconnect({NodeId{0}, PortNumber{2}});
  EXPECT_NEAR(measure_shortest_paths(fabric).bandwidth, 1.0 / 3, 0.1);
  EXPECT_DOUBLE_EQ(measure_shortest_paths(ring_with_hosts(1, 5)).bandwidth, 1);
  EXPECT_DOUBLE_EQ(measure_shortest_paths(Fabric{}).bandwidth, 0);
}

}  // namespace
}  // namespace osmlash
