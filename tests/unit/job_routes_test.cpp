#include "engine/job_routes.h"

#include <cstdlib>
#include <set>

#include "tests/unit/job_mix.h"

namespace osmlash {
namespace {

std::unique_ptr<Plan> with_jobs(const Plan& before, const std::vector<Job>& jobs) {
  PlanRequest request = before.request;
  request.jobs = jobs;
  auto plan = make_plan(before.fabric, request, &before);
  expect_proved(*plan);
  return plan;
}

void expect_moves_only_toward(const Job& job, const Plan& before, const Plan& after) {
  const std::set<Guid> ports(job.rails.front().begin(), job.rails.front().end());
  for (const Endpoint& end : after.graph.endpoints) {
    for (const Lid lid : end.lids()) {
      if (lid == end.base_lid && ports.contains(after.fabric.port(end.port).guid)) continue;
      EXPECT_TRUE(before.tables.forwarding.agrees_on(lid, after.tables.forwarding));
    }
  }
}

std::size_t entries_through(const Plan& plan, PortRef end) {
  std::size_t count = 0;
  for (const PortRef side : {end, *plan.fabric.port(end).peer}) {
    for (const Lid lid : IdRange<Lid>(0, plan.graph.lid_limit)) {
      count += plan.tables.forwarding.at(plan.graph.switch_of[side.node], lid) == side.port ? 1 : 0;
    }
  }
  return count;
}

// One without which all switches are still joined.
PortRef spare_cable(const Plan& plan, Dice& dice) {
  for (;;) {
    const PortRef end = start_of(plan, static_cast<LinkId>(dice.below(plan.graph.links.size())));
    Fabric cut = plan.fabric;
    cut.disconnect(end);
    if (std::ranges::count(distances_from(SwitchGraph(cut), SwitchId{0}), unreachable) == 0)
      return end;
  }
}

class JobsOnATree : public testing::Test {
 protected:
  Dice dice{1};
  std::unique_ptr<Plan> base = routed("fattree:6x6 hosts=6 tangle=1");
  std::vector<Job> jobs = job_mix(*base, 5, dice);
};

TEST_F(JobsOnATree, AllPatternsGainAtOnce) {
  const auto plan = with_jobs(*base, jobs);

  for (const Collective pattern : {Collective::Flood, Collective::Ring, Collective::Tree}) {
    EXPECT_GT(share_of(*plan, jobs, pattern), 0.95) << name_of(pattern);
  }
  EXPECT_GT(share_of(*plan, jobs, Collective::Pairwise),
            1.15 * share_of(*base, jobs, Collective::Pairwise));
  EXPECT_TRUE(with_jobs(*plan, {})->tables.forwarding == base->tables.forwarding);
}

TEST_F(JobsOnATree, AStoppedSearchLeavesTheTablesAlone) {
  std::stop_source source;
  source.request_stop();
  EXPECT_TRUE(search_job_routes(*base, jobs, source.get_token()).forwarding ==
              base->tables.forwarding);
}

TEST_F(JobsOnATree, AFaultUnservesOnlyTheJobsThatItHits) {
  const std::vector<Endpoint> hosts = hosts_by_name(base->fabric, base->graph);
  const std::span all(hosts);
  jobs = {job_on(base->fabric, all.subspan(0, 12)), job_on(base->fabric, all.subspan(15, 20))};
  const auto plan = with_jobs(*base, jobs);
  const SwitchId leaf = hosts[0].at;
  Fabric cut = base->fabric;
  cut.disconnect(
      {base->graph.switches[leaf].node, plan->tables.forwarding.at(leaf, hosts[6].base_lid)});
  const auto repaired = make_plan(cut, {}, plan.get());
  repaired->request.jobs = jobs;
  const ForwardingTables in_force =
      carry_over(plan->graph, plan->tables.forwarding, repaired->graph);
  EXPECT_TRUE(keep_job_routes(*repaired, plan.get(), &in_force).served == std::vector{jobs[1]});
}

TEST_F(JobsOnATree, JobsThatStartOneByOneGainToo) {
  std::unique_ptr<Plan> plan = with_jobs(*base, {});
  for (auto next = jobs.begin(); next != jobs.end();)
    plan = with_jobs(*plan, {jobs.begin(), ++next});
  EXPECT_GT(share_of(*plan, jobs, Collective::Flood), 0.9);
  EXPECT_GT(share_of(*plan, jobs, Collective::Ring), 0.99);
  EXPECT_GT(share_of(*plan, jobs, Collective::Pairwise),
            1.05 * share_of(*base, jobs, Collective::Pairwise));
}

TEST(JobSearch, ANeighbourMakesRoomAfterAFault) {
  const auto base = routed("fattree:4x2 hosts=4");
  const std::vector<Endpoint> hosts = hosts_by_name(base->fabric, base->graph);
  const std::vector<Job> jobs{job_on(base->fabric, std::span(hosts).first(6)),
                              job_on(base->fabric, std::span(hosts).last(10))};
  const auto plan = with_jobs(*base, jobs);
  for (const LinkId link : base->graph.links_from(hosts[0].at)) {
    const auto repaired = without_cable(*plan, start_of(*plan, link), plan->request);
    EXPECT_GT(share_of(*repaired, jobs, Collective::Ring), 0.99);
  }
}

TEST(JobSearch, StatedLayoutsRunAtFullRate) {
  const auto base = routed("fattree:8x6 hosts=6 tangle=1");
  std::vector<Endpoint> hosts = hosts_by_name(base->fabric, base->graph);
  const Job storage = job_on(base->fabric, std::span(hosts).last(3));
  hosts.resize(40);
  Dice(2).shuffle(hosts);
  std::vector<Job> jobs{job_on(base->fabric, hosts)};
  jobs[0].layout = {.tensor = 2, .data = 4, .stages = 5, .experts = 2};
  jobs[0].storage = storage.rails.front();
  const auto plan = with_jobs(*base, jobs);
  EXPECT_LT(share_of(*base, jobs, Collective::Pipeline), 0.6);
  for (const Collective pattern :
       {Collective::Ring, Collective::Tensor, Collective::Pipeline, Collective::Storage}) {
    EXPECT_GT(share_of(*plan, jobs, pattern), 0.95) << name_of(pattern);
  }
}

TEST(JobSearch, ExpertGroupsOfOneJobKeepTimeWithEachOther) {
  const auto base = routed("fattree:6x8 hosts=8 tangle=1");
  const std::vector<Endpoint> hosts = hosts_by_name(base->fabric, base->graph);
  std::vector<Job> jobs{job_on(base->fabric, std::span(hosts).subspan(3, 32))};
  jobs[0].layout = {.tensor = 4, .data = 4, .stages = 2, .experts = 4};
  EXPECT_GT(share_of(*with_jobs(*base, jobs), jobs, Collective::Pairwise), 0.99);
}

TEST(JobSearch, APipelineThatLacksACableSparesTheOtherPatterns) {
  const auto whole = routed("fattree:8x6 hosts=6 tangle=1");
  const std::vector<Endpoint> hosts = hosts_by_name(whole->fabric, whole->graph);
  const LinkId uplink{whole->graph.switches[hosts[12].at].first_link};
  const auto base = without_cable(*whole, start_of(*whole, uplink));
  std::vector<Job> jobs{job_on(base->fabric, hosts)};
  jobs[0].layout = {.tensor = 2, .data = 8, .stages = 3, .experts = 4};
  const auto plan = with_jobs(*base, jobs);
  EXPECT_DOUBLE_EQ(share_of(*plan, jobs, Collective::Pipeline), 0.5);
  for (const Collective pattern : {Collective::Tensor, Collective::Ring, Collective::Tree}) {
    EXPECT_GT(share_of(*plan, jobs, pattern), 0.95) << name_of(pattern);
  }
}

TEST(JobSearch, DetoursPassWhatTheOneShortestPathAllows) {
  // Two neighbours, with three hosts each and one cable between them.
  const auto base = routed("hyperx:4x4 hosts=3");
  const std::vector<Endpoint> hosts = hosts_by_name(base->fabric, base->graph);
  const std::vector<Job> jobs{job_on(base->fabric, std::span(hosts).first(6))};
  EXPECT_LT(share_of(*base, jobs, Collective::Flood), 0.6);
  EXPECT_GT(share_of(*with_jobs(*base, jobs), jobs, Collective::Flood), 0.95);
}

TEST(JobSearch, ASlowCableGetsItsShare) {
  Fabric fabric = generate_fabric("fattree:2x4 hosts=6");
  const SwitchGraph graph(fabric);
  const std::vector<Endpoint> hosts = hosts_by_name(fabric, graph);
  const Link& slow = graph.links[LinkId{graph.switches[hosts[0].at].first_link}];
  fabric.port({graph.switches[slow.from].node, slow.from_port}).mbps /= 2;
  fabric.port({graph.switches[slow.to].node, slow.to_port}).mbps /= 2;
  std::vector<Endpoint> ranks(hosts.begin(), hosts.begin() + 11);
  const std::vector<Job> jobs{job_on(fabric, ranks)};
  // Each way, 30 flows of a tenth cross 3.5 cables. Whole receivers make 5 or 6 of them.
  const auto plan = with_jobs(*make_plan(fabric, {}), jobs);
  EXPECT_GT(share_of(*plan, jobs, Collective::Flood), 0.8);
  EXPECT_GT(share_of(*plan, jobs, Collective::Ring), 0.99);
}

TEST(JobSearch, TheRestTakeWhatAnEndedJobHasLeft) {
  const auto base = routed("fattree:2x3 hosts=6");
  const std::vector<Endpoint> hosts = hosts_by_name(base->fabric, base->graph);
  // Two rings that each need all three cables.
  std::vector<Endpoint> first;
  std::vector<Endpoint> second;
  for (std::size_t i = 0; i < 6; ++i) {
    (i < 3 ? first : second).insert((i < 3 ? first : second).end(), {hosts[i], hosts[6 + i]});
  }
  const std::vector<Job> jobs{job_on(base->fabric, first), job_on(base->fabric, second)};
  const auto alone = with_jobs(*with_jobs(*base, jobs), {jobs[1]});
  EXPECT_GT(share_of(*alone, {jobs[1]}, Collective::Ring), 0.99);
  EXPECT_GT(share_of(*alone, {jobs[1]}, Collective::Flood), 0.99);
}

// OSMLASH_JOB_MIXES sets how many are tried.
TEST(JobSearch, KeepsItsPromisesOnAnyFabric) {
  const std::vector<std::pair<std::string, PlanRequest>> kinds{
      {"fattree3:4 hosts=2 cut=4 lmc=1 aggregation=1", {}},
      {"torus:4x4 hosts=1", {.max_vls = 1}},
      {"dragonfly:3x1 hosts=2", {}},
      {"random:14x3 hosts=1", path_sl},
      {"fattree:5x2 hosts=4 trunk=2 cut=10", {}},
      {"ring:9 hosts=2 trunk=2", path_sl},
      {"hyperx:3x3 hosts=2 cut=5", {}}};
  const char* wanted = std::getenv("OSMLASH_JOB_MIXES");
  const std::size_t count = wanted != nullptr ? std::stoul(wanted) : kinds.size();
  for (std::size_t seed = 0; seed < count; ++seed) {
    auto [shape, request] = kinds[seed % kinds.size()];
    shape += " tangle=1 seed=" + std::to_string(seed + 2);
    SCOPED_TRACE(shape);
    Dice dice(seed);
    const auto base = routed(shape, request);
    const std::vector<Job> jobs = job_mix(*base, 3, dice);
    const auto running = with_jobs(*base, {jobs.begin(), jobs.end() - 1});
    const auto all = with_jobs(*running, jobs);
    expect_moves_only_toward(jobs.back(), *running, *all);
    const Completions before = completion_of(*running, jobs);
    const Completions after = completion_of(*all, jobs);
    for (std::size_t job = 0; job + 1 < jobs.size(); ++job) {
      for (const Completion& was : before.jobs[job].patterns) {
        EXPECT_GE(after.jobs[job].find(was.pattern)->share, 0.98 * was.share)
            << name_of(was.pattern);
      }
    }
    EXPECT_TRUE(search_job_routes(*running, jobs).forwarding == all->tables.forwarding);
    EXPECT_TRUE(with_jobs(*all, {})->tables.forwarding == base->tables.forwarding);

    const auto restarted = make_plan(base->fabric, request, base.get());
    restarted->request.jobs = jobs;
    EXPECT_TRUE(keep_job_routes(*restarted, nullptr, &all->tables.forwarding).forwarding ==
                all->tables.forwarding);

    request.jobs = jobs;
    const PortRef cable = spare_cable(*base, dice);
    expect_proved(*without_cable(*all, cable, request));
    request.avoided = {cable};
    const auto drained = make_plan(base->fabric, request, all.get());
    expect_proved(*drained);
    EXPECT_EQ(entries_through(*drained, cable), 0U);
  }
}

}  // namespace
}  // namespace osmlash
