#include "fabric/demand.h"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "fabric/generate/generate.h"
#include "fabric/host_order.h"
#include "fabric/io/servers.h"

namespace osmlash {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct DemandOfText {
  DemandOfText(Fabric cabling, const std::string& text)
      : fabric(std::move(cabling)),
        placement(Servers(fabric, graph).place(parse_jobs(text, "f"))),
        demand(demand_of(fabric, graph, placement.jobs)) {}

  // Each group as the numbers of its servers.
  std::vector<std::string> groups(Collective pattern) const {
    std::vector<std::string> all;
    for (const RankGroup& group : demand.groups) {
      if (group.pattern != pattern) continue;
      std::string& text = all.emplace_back();
      for (const EndpointIndex rank : group.ranks) {
        text.append(text.empty() ? "" : " ")
            .append(server_of(fabric.nodes[graph.endpoints[rank].port.node]).substr(4));
      }
    }
    return all;
  }

  Fabric fabric;
  SwitchGraph graph{fabric};
  Placement placement;
  Demand demand;
};

void unplug_adapter(Fabric& fabric, const std::string& name) {
  const auto node = std::ranges::find(fabric.nodes, name, &Node::name);
  fabric.disconnect({static_cast<NodeId>(node - fabric.nodes.begin()), PortNumber{1}});
}

TEST(Demand, FlowsJustFillTheBusiestCable) {
  for (const Collective pattern : all_collectives) {
    for (std::uint32_t size = 2; size < 70; ++size) {
      const RankGroup group{pattern, 0, 0, 0, std::vector<EndpointIndex>(size), size / 3 + 1};
      std::map<std::tuple<std::uint32_t, std::uint32_t, bool>, double> load;
      double most = 0;
      for (std::uint32_t to = 0; to < size; ++to) {
        group.for_each_flow_to(to, [&](std::uint32_t from, std::uint32_t step) {
          ASSERT_TRUE(from < size && from != to && step < group.step_count());
          most = std::max({most, load[{step, from, true}] += group.flow_rate(),
                           load[{step, to, false}] += group.flow_rate()});
        });
      }
      EXPECT_NEAR(most, 1, 1e-9) << name_of(pattern) << size;
    }
  }
}

TEST(Demand, TheDoubleTreeIsTwoSpanningTrees) {
  for (std::uint32_t size = 2; size < 70; ++size) {
    std::multiset<std::pair<std::uint32_t, std::uint32_t>> edges;
    for (std::uint32_t rank = 0; rank < size; ++rank) {
      const TreeNeighbours found = double_tree_neighbours(rank, size);
      for (std::uint32_t i = 0; i < found.count; ++i) edges.emplace(rank, found.ranks[i]);
    }
    EXPECT_EQ(edges.size(), 4 * (size - 1));
    for (const auto& [a, b] : edges) EXPECT_EQ(edges.count({a, b}), edges.count({b, a}));
  }
  EXPECT_THAT(double_tree_neighbours(8, 12).ranks, ElementsAre(0, 4, 10, 9, 0, 0));
}

TEST(Demand, WithoutJobsItIsTheWholeFabric) {
  const DemandOfText all(generate_fabric("fattree:3x2 hosts=2 tangle=1"), "");
  EXPECT_EQ(all.demand.groups.size(), 4U);
  EXPECT_THAT(all.groups(Collective::Tree), ElementsAre("0 1 2 3 4 5"));
}

TEST(Demand, ALayoutKeepsItsPlacesAroundAnAbsentServer) {
  const DemandOfText job(generate_fabric("fattree:4x2 hosts=5"),
                         "storage=node[18-19]\n7: node[0-14],gone tp=2 pp=2 ep=2\n");
  EXPECT_EQ(job.placement.jobs.at(0).id, "7");
  EXPECT_THAT(job.groups(Collective::Ring),
              ElementsAre("0 2 4 6", "1 3 5 7", "8 10 12 14", "9 11 13"));
  EXPECT_THAT(job.groups(Collective::Flood),
              ElementsAre("0 2", "1 3", "4 6", "5 7", "8 10", "9 11", "12 14"));
  EXPECT_EQ(job.groups(Collective::Tensor).at(1), "2 3");
  EXPECT_EQ(job.groups(Collective::Pipeline).at(1), "1 9");
  EXPECT_THAT(job.groups(Collective::Storage), ElementsAre(testing::EndsWith("14 18 19")));
}

TEST(Demand, ADeadAdapterShiftsNoOther) {
  for (const bool named : {true, false}) {
    Fabric fabric = generate_fabric("fattree:3x2 hosts=4 rails=3");
    unplug_adapter(fabric, "node1 HCA-1");
    for (Node& node : fabric.nodes) {
      if (named || node.is_switch()) continue;
      node.ports[PortNumber{1}].guid = static_cast<Guid>(node.name.back() * 1000 + node.name[4]);
      node.name = std::string(server_of(node));
    }
    const DemandOfText job(fabric, "node[0-3]");
    EXPECT_THAT(job.groups(Collective::Ring), ElementsAre("0 2 3", "0 1 2 3", "0 1 2 3"));
    EXPECT_THAT(job.placement.jobs[0].dead, ElementsAre(DeadAdapter{1, 0, named ? "HCA-1" : ""}));
  }
}

TEST(JobsFile, ReadsIdsAndLayouts) {
  const JobsFile file = parse_jobs("12_3:a[1-8] dp=2\nx: a b ep=2\n9:\nrack:1 rack:2\n", "f");
  ASSERT_EQ(file.jobs.size(), 3U);
  EXPECT_EQ(file.jobs[0].id, "12_3");
  EXPECT_EQ(file.jobs[0].hostlist, "a[1-8]");
  EXPECT_EQ(file.jobs[0].layout, (ParallelLayout{1, 2, 4, 1}));
  EXPECT_EQ(file.jobs[1].layout, (ParallelLayout{1, 2, 1, 2}));
  EXPECT_THAT(file.jobs[2].servers, ElementsAre("rack:1", "rack:2"));
  for (const auto& [text, cause] : {std::pair{"a[1-6] pp=4", "multiply to 4"},
                                    {"a[1-6] ep=4", "does not divide"},
                                    {"a b pp=0", "needs a number"},
                                    {"a b pp=2 pp=2", "twice"},
                                    {"a b qq=2", "is not one of"},
                                    {"a b storage=", "needs servers"},
                                    {"pp=2", "belongs on"}}) {
    EXPECT_THAT([line = text] { parse_jobs(line, "f"); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr(cause)));
  }
}

TEST(Servers, AreFoundWithADomainOrInAnotherCase) {
  Fabric fabric = generate_fabric("fattree:2x1 hosts=3");
  std::vector<std::string> names{"Elm1", "elm1", "elm2.a.net", "elm3.a", "elm3.b", "elm4"};
  for (Node& node : fabric.nodes) {
    if (node.is_switch()) continue;
    node.name = names.back() + " mlx5_0";
    names.pop_back();
  }
  const Placement placement =
      Servers(fabric).place(parse_jobs("elm1 ELM2 elm4.hpc.org\nelm3 elm3.B Elm1\n", "f"));
  EXPECT_THAT(placement.jobs.at(0).servers, ElementsAre("elm1", "elm2.a.net", "elm4"));
  ASSERT_EQ(placement.absences.size(), 1U);
  EXPECT_THAT(placement.absences[0].warning, HasSubstr("f:2: server \"elm3\" could be \"elm3."));
}

}  // namespace
}  // namespace osmlash
