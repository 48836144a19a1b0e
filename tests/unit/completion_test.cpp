#include "verify/completion.h"

#include <gmock/gmock.h>

#include <map>

#include "fabric/generate/generate.h"
#include "fabric/io/servers.h"
#include "tests/unit/random_tables.h"

namespace osmlash {
namespace {

using testing::ElementsAre;

// node0 to node3 - switch0 - switch1 - node4 to node7
Completions complete_on_dumbbell(const std::string& jobs, std::uint32_t middle_mbps = 100'000,
                                 const CompletionOptions& options = {}) {
  const Fabric fabric = generate_fabric("ring:2");
  SwitchGraph graph(fabric);
  for (Link& link : graph.links) link.mbps = middle_mbps;
  const Demand demand = demand_of(fabric, graph, Servers(fabric).place(parse_jobs(jobs, "f")).jobs);
  return measure_completion(graph, shortest_path_tables(graph), demand, options);
}

TEST(Completion, TheMiddleCableSetsAnAllToAll) {
  const JobCompletion all = complete_on_dumbbell("").overall;
  for (const Collective pattern : {Collective::Flood, Collective::Pairwise}) {
    EXPECT_NEAR(all.find(pattern)->ceiling, 7.0 / 16, 1e-9);
    EXPECT_NEAR(all.find(pattern)->share, 7.0 / 16, 0.03);
    EXPECT_THAT(all.find(pattern)->limits,
                testing::UnorderedElementsAre(Wire{SwitchId{0}, PortNumber{5}},
                                              Wire{SwitchId{1}, PortNumber{5}}));
  }
  EXPECT_EQ(all.find(Collective::Ring)->share, 1);
  EXPECT_THAT(all.find(Collective::Ring)->limits, ElementsAre());
  EXPECT_EQ(all.find(Collective::Pipeline), nullptr);
}

TEST(Completion, LinkSpeedsCount) {
  const auto ring = [](std::uint32_t mbps) {
    return *complete_on_dumbbell("node[0,4,1,5]", mbps).jobs[0].find(Collective::Ring);
  };
  EXPECT_NEAR(ring(50'000).share, 0.25, 1e-9);
  EXPECT_NEAR(ring(50'000).ceiling, 0.25, 1e-9);
  EXPECT_NEAR(ring(0).share, 0.5, 1e-9);
  EXPECT_NEAR(ring(400'000).share, 1, 1e-9);
}

// The small job's one step takes twice as long, and so does the first of the large job's three.
TEST(Completion, AJobThatEndsFreesItsLinks) {
  const std::string jobs = "node[0,4]\nnode[1-2,5-6]\n";
  const Completions all = complete_on_dumbbell(jobs);
  EXPECT_NEAR(all.jobs[0].find(Collective::Ring)->share, 0.5, 1e-9);
  EXPECT_NEAR(all.jobs[1].find(Collective::Ring)->share, 0.75, 1e-9);
  EXPECT_NEAR(all.overall.find(Collective::Ring)->share, (2 * 0.5 + 4 * 0.75) / 6, 1e-9);
  const Completions alone = complete_on_dumbbell(jobs, 100'000, {.each_job_alone = true});
  EXPECT_NEAR(alone.overall.find(Collective::Ring)->share, 1, 1e-9);
}

TEST(Completion, WhatASlowFlowLeavesGoesToTheOther) {
  const Fabric fabric = generate_fabric("ring:2");
  SwitchGraph graph(fabric);
  const Demand demand = demand_of(
      fabric, graph, Servers(fabric).place(parse_jobs("node[0,4]\nnode[1,5]\n", "f")).jobs);
  graph.endpoints[demand.groups.front().ranks.front()].mbps /= 4;
  const Completions all = measure_completion(graph, shortest_path_tables(graph), demand);
  EXPECT_NEAR(all.jobs[1].find(Collective::Pairwise)->share, 0.75, 1e-9);
}

TEST(Completion, JobsShareTheirStorage) {
  const Completions all = complete_on_dumbbell("storage=node3\nnode0\nnode1\n");
  EXPECT_NEAR(all.overall.find(Collective::Storage)->share, 0.5, 1e-9);
  EXPECT_NEAR(all.overall.find(Collective::Storage)->ceiling, 1, 1e-9);
}

// None if a pair has no route.
std::optional<double> flood_pair_by_pair(const SwitchGraph& graph, const ForwardingTables& tables,
                                         const RankGroup& group) {
  std::map<LinkId, double> load;
  double most = group.size() - 1;
  for (const EndpointIndex from : group.ranks) {
    for (const EndpointIndex to : group.ranks) {
      const Endpoint& end = graph.endpoints[to];
      SwitchId at = graph.endpoints[from].at;
      for (std::size_t hops = 0; at != end.at; ++hops) {
        const LinkId link = graph.link_at(at, tables.at(at, end.base_lid));
        if (link == no_link || hops > graph.switches.size()) return std::nullopt;
        most = std::max(most, ++load[link]);
        at = graph.links[link].to;
      }
      if (tables.at(at, end.base_lid) != end.switch_port) return std::nullopt;
    }
  }
  return (group.size() - 1) / most;
}

// The share is cut off at the ceiling, so this also shows that the ceiling is a bound.
TEST(Completion, AFloodAgreesWithFollowingEachPairOnRandomTables) {
  std::size_t delivered = 0;
  for (unsigned seed = 0; seed < 200 && !HasFailure(); ++seed) {
    const RandomTables random(seed);
    const Demand demand = demand_of(random.fabric, random.graph, {});
    if (demand.groups.empty()) continue;
    const auto& tables = random.tables.forwarding;
    const JobCompletion all = measure_completion(random.graph, tables, demand).overall;
    const auto flood = flood_pair_by_pair(random.graph, tables, demand.groups.front());
    EXPECT_NEAR(all.find(Collective::Flood)->share, flood.value_or(0), 1e-9) << "seed " << seed;
    EXPECT_LE(all.find(Collective::Pairwise)->share, flood.value_or(0) + 1e-9) << "seed " << seed;
    if (flood) ++delivered;
  }
  EXPECT_GT(delivered, 20U);
}

TEST(Ceilings, FindThePodAndTheBisection) {
  const auto flood_ceiling = [](const Fabric& fabric) {
    const SwitchGraph graph(fabric);
    return find_ceilings(graph, demand_of(fabric, graph, {}), Collective::Flood)[0].alone;
  };
  EXPECT_NEAR(flood_ceiling(generate_fabric("ring:8 hosts=2")), 2 * 15.0 / 64, 1e-9);
  // Each pod has 4 hosts. The switches past the 8 leaves and 8 middle ones are the cores.
  Fabric tree = generate_fabric("fattree3:4 hosts=2");
  EXPECT_EQ(flood_ceiling(tree), 1);
  for (const NodeId core : {NodeId{16}, NodeId{18}}) {
    for (const PortNumber port : tree.nodes[core].ports.ids()) tree.disconnect({core, port});
  }
  EXPECT_NEAR(flood_ceiling(tree), 2 * 15.0 / (4 * 12), 1e-9);
}

}  // namespace
}  // namespace osmlash
