// A verdict shows only whether there is a cycle. These tests compare every single dependency.
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include "fabric/generate/generate.h"
#include "tests/unit/oracle.h"
#include "tests/unit/random_tables.h"
#include "verify/workers.h"

namespace osmlash {
namespace {

using Dependencies = std::set<OracleVerdict::Wait>;

Dependencies recorded_dependencies(const verify::Subnet& subnet, unsigned threads) {
  const SwitchGraph& graph = subnet.graph;
  verify::DependencyGraph recorded(graph, subnet.channels);
  verify::Workers(subnet, threads)
      .follow(subnet.lanes.tables.multicast, subnet.destinations, recorded,
              [&](verify::Worker& worker, std::size_t) {
                worker.flow.send(worker.block, worker.block.undelivered(), recorded);
              });
  Dependencies all;
  const auto add = [&](verify::Channel held, Vl vl) {
    const auto words = recorded.links_wanted(held, vl);
    const Switch& next = graph.switches[graph.links[held.link].to];
    for (std::size_t i = 0; i < words.size(); ++i) {
      verify::for_each_in<std::size_t>(words[i], [&](std::size_t bit) {
        all.insert({{held.link, held.vl}, {verify::LinkWord{i}.link(next, bit), vl}});
      });
    }
  };
  for (const LinkId link : graph.links.ids()) {
    for (const Vl held : IdRange<Vl>(0, raw(drop_vl))) {
      verify::for_each_in<Vl>(recorded.wanted_after(held), [&](Vl vl) { add({link, held}, vl); });
    }
  }
  return all;
}

// Without those of a VL that is left out, which nothing may then depend on.
Dependencies true_dependencies(const RandomTables& random, const verify::Channels& channels) {
  Dependencies all;
  const OracleVerdict truth =
      brute_force_check(random.fabric, random.graph, random.tables, random.traffic);
  for (const auto& [dependency, causes] : truth.waits) {
    EXPECT_NE(channels.wanted_after(dependency.second.second), 0);
    if (channels.wanted_after(dependency.first.second) != 0) all.insert(dependency);
  }
  return all;
}

TEST(DependencyGraph, IsExactOnSmallFabrics) {
  for (unsigned seed = 0; seed < 200 && !HasFailure(); ++seed) {
    const RandomTables random(seed);
    const verify::Subnet subnet(random.fabric, random.graph, random.tables, random.traffic);
    EXPECT_EQ(recorded_dependencies(subnet, 1), true_dependencies(random, subnet.channels)) << seed;
  }
}

// More LIDs than a block has, more switches than a cache line, and more links than a word.
TEST(DependencyGraph, IsExactForEveryInstructionSet) {
  const RandomTables random(generate_fabric("fattree:70x2 hosts=3 cut=3 tangle=1"), 3);
  const verify::Subnet subnet(random.fabric, random.graph, random.tables, random.traffic);
  const Dependencies truth = true_dependencies(random, subnet.channels);
  ASSERT_GT(truth.size(), 4000U);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_TRUE(recorded_dependencies(subnet, 1) == truth) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(DependencyGraph, IsTheSameOnSeveralThreads) {
  const RandomTables random(generate_fabric("random:300x5 hosts=4"), 3);
  const verify::Subnet subnet(random.fabric, random.graph, random.tables, random.traffic);
  ASSERT_EQ(subnet.workers_for(subnet.destinations.size(), 3), 3U);
  const Dependencies alone = recorded_dependencies(subnet, 1);
  ASSERT_GT(alone.size(), 3000U);
  EXPECT_TRUE(recorded_dependencies(subnet, 3) == alone);
}

}  // namespace
}  // namespace osmlash
