#include "diagnosis/diagnosis.h"

#include <gmock/gmock.h>

#include "diagnosis/crossings.h"
#include "engine/update.h"
#include "fabric/generate/generate.h"
#include "fabric/io/servers.h"

namespace osmlash {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using IdleWhy = Observations::IdleCable::Why;

// Six leaves, switch0 to switch5, each with four servers on ports 1 to 4 and an uplink on each of
// ports 5 to 8. Jobs 1 and 2 fill two leaves each and swap all their traffic between them, and
// job 3 stays on a leaf.
class PlantedCause : public testing::Test {
 protected:
  static PortRef at(unsigned sw, unsigned port) {
    return {static_cast<NodeId>(sw), static_cast<PortNumber>(port)};
  }
  void slow_down(PortRef end) {
    for (const PortRef port : {end, fabric.port(end).peer.value_or(end)}) {
      fabric.port(port).width = 1;
      fabric.port(port).mbps /= 4;
    }
  }

  // Each job's first cause.
  std::vector<std::string_view> blamed() {
    request.jobs = Servers(fabric).place(parse_jobs(jobs, "f")).jobs;
    plan = make_plan(fabric, request);
    found = diagnose(plan->fabric, plan->graph, plan->tables.forwarding, request.jobs, seen);
    std::vector<std::string_view> first;
    for (const JobDiagnosis& job : found) {
      first.push_back(job.causes.empty() ? "" : name_of(job.causes.front().kind));
      for (const Cause& cause : job.causes) EXPECT_THAT(cause.remedy, testing::EndsWith("."));
      for (const Completion& one : job.figures.patterns) EXPECT_LE(one.share, one.ceiling);
    }
    return first;
  }

  Fabric fabric = generate_fabric("fattree:6x4 hosts=4");
  std::string jobs = "1: node[0-7] pp=2\n2: node[8-15] pp=2\n3: node[16-19]\n";
  PlanRequest request;
  Observations seen;
  std::unique_ptr<Plan> plan;
  std::vector<JobDiagnosis> found;
};

TEST_F(PlantedCause, None) {
  EXPECT_THAT(blamed(), ElementsAre("", "", ""));
  EXPECT_EQ(found[0].verdict, "Nothing in the fabric slows job 1.");
  EXPECT_EQ(found[0].speed, 1);
}

TEST_F(PlantedCause, ASlowCableBetweenSwitches) {
  slow_down(at(0, 6));
  EXPECT_THAT(blamed(), ElementsAre("slow_cable", "", ""));
  EXPECT_THAT(found[0].verdict, HasSubstr("switch0 port 6"));
  EXPECT_THAT(found[0].verdict, HasSubstr("1xEDR"));
}

TEST_F(PlantedCause, ASlowCableOfAHost) {
  slow_down(at(4, 2));
  EXPECT_THAT(blamed(), ElementsAre("", "", "slow_cable"));
  EXPECT_THAT(found[2].verdict, testing::StartsWith("Job 3 loses about 75% of its speed: the cable "
                                                    "from node17 HCA-1"));
}

TEST_F(PlantedCause, AnErringCable) {
  seen.erring = {{at(2, 7), 100}, {at(5, 7), 100}};
  EXPECT_THAT(blamed(), ElementsAre("", "erring_cable", ""));
  EXPECT_THAT(found[1].verdict, HasSubstr("6000 errors a minute"));
  const Crossings crossings(plan->fabric, plan->graph, plan->tables.forwarding, request.jobs);
  EXPECT_THAT(crossings.jobs_across(fabric.port(at(2, 7)).peer.value_or(at(0, 0))), ElementsAre(1));
  EXPECT_THAT(crossings.jobs_across(at(4, 1)), ElementsAre(2));
  EXPECT_THAT(crossings.jobs_across(at(4, 7)), ElementsAre());
}

TEST_F(PlantedCause, ADeadRail) {
  fabric = generate_fabric("fattree:4x4 hosts=4 rails=2");
  fabric.disconnect(at(0, 2));
  jobs = "1: node[0-3]\n2: node[4-7]\n";
  EXPECT_THAT(blamed(), ElementsAre("dead_rail", ""));
  EXPECT_THAT(found[0].verdict, HasSubstr("50% of its speed: node1 has lost its adapter HCA-1"));
}

TEST_F(PlantedCause, AServerThatIsGone) {
  fabric.disconnect(at(4, 1));
  EXPECT_THAT(blamed(), ElementsAre("", "", "dead_rail"));
  EXPECT_THAT(found[2].verdict, HasSubstr("node16 has no live adapter"));
}

TEST_F(PlantedCause, ADrainOrAHold) {
  request.avoided = {at(2, 5), at(2, 6)};
  for (const auto& [why, name] :
       {std::pair{IdleWhy::Drained, "drain"}, {IdleWhy::Held, "held_cable"}}) {
    seen.idle = {{why, at(2, 5)}, {why, at(2, 6)}};
    EXPECT_THAT(blamed(), ElementsAre("", name, ""));
    EXPECT_EQ(found[1].figures.find(Collective::Pipeline)->ceiling, 0.5);
  }
}

TEST_F(PlantedCause, CablesThatAnEarlierMasterLeftIdle) {
  request.avoided = {at(2, 5), at(2, 6)};
  seen.idle = {{IdleWhy::FoundIdle, at(2, 5)}, {IdleWhy::FoundIdle, at(2, 6)}};
  ASSERT_THAT(blamed(), ElementsAre("", "held_cable", ""));
  EXPECT_THAT(found[1].causes.front().remedy, testing::HasSubstr("osmlash release"));
}

// Four flows on three cables: two must share one, whatever the routes.
TEST_F(PlantedCause, OneCableTooFewHalvesAPipeline) {
  request.avoided = {at(2, 5)};
  seen.idle = {{IdleWhy::Drained, at(2, 5)}};
  ASSERT_THAT(blamed(), ElementsAre("", "drain", ""));
  EXPECT_EQ(found[1].figures.find(Collective::Pipeline)->ceiling, 0.5);
  EXPECT_NEAR(found[1].causes.front().cost, 0.5, 0.01);
}

TEST_F(PlantedCause, ADrainThatMakesJobsShare) {
  jobs = "1: node[0-1,4-5] pp=2\n2: node[2-3,6-7] pp=2\n3: node[8-15] pp=2\n";
  request.avoided = {at(0, 5), at(0, 6)};
  seen.idle = {{IdleWhy::Drained, at(0, 5)}, {IdleWhy::Drained, at(0, 6)}};
  EXPECT_THAT(blamed(), ElementsAre("drain", "drain", ""));
}

TEST_F(PlantedCause, ASpineThatIsDown) {
  for (unsigned leaf = 0; leaf < 6; ++leaf) {
    fabric.disconnect(at(leaf, 8));
    seen.idle.push_back({IdleWhy::Down, at(leaf, 8), std::nullopt, "spine-x"});
  }
  EXPECT_THAT(blamed(), ElementsAre("down_cable", "down_cable", ""));
  EXPECT_THAT(found[0].verdict, HasSubstr("to spine-x is down"));
}

TEST_F(PlantedCause, LinksSharedWithAnotherJob) {
  fabric = generate_fabric("fattree:4x1 hosts=4");
  jobs = "1: node[0,4]\n2: node[1,5]\n3: node[8,12]\n";
  EXPECT_THAT(blamed(), ElementsAre("shared_links", "shared_links", ""));
  EXPECT_THAT(found[0].causes[0].jobs, ElementsAre(1));
  EXPECT_THAT(found[0].verdict, testing::EndsWith("with job 2."));
}

TEST_F(PlantedCause, APlacementOnTooManyLeaves) {
  fabric = generate_fabric("fattree:6x1 hosts=4");
  jobs = "1: node[0-1,4-5]\n2: node[8-15]\n3: node[16,20,17,21,18,22,19,23]\n";
  EXPECT_THAT(blamed(), ElementsAre("placement", "", "placement"));
  EXPECT_THAT(found[0].verdict, HasSubstr("lie on 2 leaves, where 1 would hold them"));
  EXPECT_THAT(found[1].verdict, HasSubstr("gets 44% of its link rate"));
  EXPECT_THAT(found[2].verdict, HasSubstr("ranks change leaf 7 times"));
}

TEST_F(PlantedCause, Congestion) {
  seen.waiting = {{at(1, 5), 0.4 / xmit_wait_tick_seconds}, {at(2, 5), 1000}};
  EXPECT_THAT(blamed(), ElementsAre("congestion", "", ""));
  EXPECT_NEAR(found[0].speed, 0.6, 1e-9);
}

TEST_F(PlantedCause, WaitingThatASlowCableExplainsIsNoSecondCause) {
  slow_down(at(4, 2));
  seen.waiting = {{at(4, 2), 0.7 / xmit_wait_tick_seconds}};
  blamed();
  EXPECT_EQ(found[2].causes.size(), 1U);
}

TEST_F(PlantedCause, ASplitFabric) {
  for (unsigned port = 5; port <= 8; ++port) fabric.disconnect(at(0, port));
  EXPECT_THAT(blamed(), ElementsAre("no_route", "", ""));
}

}  // namespace
}  // namespace osmlash
