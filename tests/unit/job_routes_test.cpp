#include "tests/unit/plans.h"

namespace osmlash {
namespace {

// Four jobs, dealt over the hosts so that their rings cross the spines at every step.
class JobRoutes : public testing::Test {
 protected:
  JobRoutes() {
    const std::vector<Endpoint> hosts = hosts_by_name(base->fabric, base->graph);
    for (std::size_t i = 0; i < 40; ++i) {
      const Endpoint& host = hosts[i * 7 % hosts.size()];
      groups[i / 10].front().push_back(host);
      jobs[i / 10].rails.front().push_back(base->fabric.port(host.port).guid);
    }
  }

  PlanRequest first_jobs(std::ptrdiff_t count) const {
    return {.jobs = {jobs.begin(), jobs.begin() + count}};
  }
  double ring(const Plan& plan) const {
    return measure_collectives(plan.graph, plan.tables.forwarding, groups).ring.share;
  }
  void expect_only_lids_of(std::size_t job, const Plan& before, const Plan& after) const {
    for (const Lid lid : IdRange<Lid>(0, base->graph.lid_limit)) {
      if (std::ranges::count(groups[job].front(), lid, &Endpoint::base_lid) > 0) continue;
      EXPECT_TRUE(std::ranges::equal(before.tables.forwarding.toward(lid),
                                     after.tables.forwarding.toward(lid)));
    }
  }

  std::unique_ptr<Plan> base = routed("fattree3:6 hosts=3 tangle=1");
  std::vector<JobGroups> groups{4, JobGroups(1)};
  std::vector<Job> jobs{4, Job{{{}}}};
};

TEST_F(JobRoutes, RingsStopColliding) {
  const auto plan = make_plan(base->fabric, first_jobs(4), base.get());
  EXPECT_LT(ring(*base), 0.6);
  EXPECT_EQ(ring(*plan), 1);
  EXPECT_EQ(plan->diagnostics.transition.hazard, std::nullopt);
  EXPECT_TRUE(make_plan(base->fabric, {}, plan.get())->tables.forwarding ==
              base->tables.forwarding);
}

TEST_F(JobRoutes, AJobThatStartsOrEndsMovesOnlyItsOwnLids) {
  const auto three = make_plan(base->fabric, first_jobs(3), base.get());
  const auto four = make_plan(base->fabric, first_jobs(4), three.get());
  EXPECT_GT(moved(*four), 0U);
  expect_only_lids_of(3, *three, *four);
  PlanRequest later = first_jobs(4);
  later.jobs.erase(later.jobs.begin());
  expect_only_lids_of(0, *four, *make_plan(base->fabric, later, four.get()));
}

TEST_F(JobRoutes, OutlastARestartAndFollowAFault) {
  const auto plan = make_plan(base->fabric, first_jobs(4), base.get());
  EXPECT_EQ(
      moved(*updated(base->fabric, {.baseline = plan->baseline, .held = &plan->tables.forwarding},
                     first_jobs(4))),
      0U);
  for (std::uint32_t link = 0; link < base->graph.links.size(); link += 19) {
    const auto cut = without_cable(*plan, start_of(*plan, LinkId{link}), first_jobs(4));
    EXPECT_THAT(errors_of(*cut), testing::IsEmpty());
    EXPECT_EQ(cut->diagnostics.transition.hazard, std::nullopt);
    EXPECT_GT(ring(*cut), ring(*base));
  }
}

}  // namespace
}  // namespace osmlash
