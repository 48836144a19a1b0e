#include <gmock/gmock.h>

#include "analysis/measured_jobs.h"
#include "engine/update.h"
#include "fabric/io/hostlist.h"
#include "tests/unit/sketch.h"

namespace osmlash {
namespace {

using testing::ElementsAre;

auto refuses_jobs(const std::string& start, const std::string& cause) {
  return testing::ThrowsMessage<std::runtime_error>(
      testing::AllOf(testing::StartsWith(start), testing::HasSubstr(cause)));
}

// The hosts of the sketch take these names in turn.
Fabric with_host_names(const std::string& words, const std::vector<std::string>& names) {
  Fabric fabric = sketch(words);
  auto name = names.begin();
  for (Node& one : fabric.nodes) {
    if (!one.is_switch()) one.name = *name++;
  }
  return fabric;
}

std::vector<std::string> names_on(const Fabric& fabric, const std::vector<Guid>& rail) {
  std::vector<std::string> names;
  names.reserve(rail.size());
  for (const Guid guid : rail) {
    names.push_back(guid == no_adapter ? "-"
                                       : std::ranges::find(fabric.nodes, guid, &Node::guid)->name);
  }
  return names;
}

TEST(Hostlist, KeepsOrderAndPadding) {
  EXPECT_THAT(expand_hostlist("n[09-10,3],login b[8-10]-ib", 99),
              ElementsAre("n09", "n10", "n3", "login", "b8-ib", "b9-ib", "b10-ib"));
  EXPECT_THAT(expand_hostlist("r[1-2]n[1-2]", 4), ElementsAre("r1n1", "r1n2", "r2n1", "r2n2"));
  EXPECT_THAT(expand_hostlist("n[18446744073709551615]", 1), ElementsAre("n18446744073709551615"));
}

TEST(JobsFile, NamesTheLineOfAFault) {
  for (const auto& [list, cause] : {std::pair{"n[1-", "cut short"},
                                    {"n1]", "not open"},
                                    {"n]1[2]", "not open"},
                                    {"n[]", "needs numbers"},
                                    {"n[1,]", "needs numbers"},
                                    {"n[1-2-3]", "needs numbers"},
                                    {"n[[1]]", "needs numbers"},
                                    {"n[4-2]", "backwards"},
                                    {"n1\x01", "control character"},
                                    {"n[0-18446744073709551615]", "the limit is"},
                                    {"a[1-999]b[1-999]c[1-999]", "the limit is"},
                                    {"n[1-199999]", "the limit is"}}) {
    const std::string text = std::string("a b\n\n") + list + "\n";
    EXPECT_THAT([&] { parse_jobs(text, "f"); }, refuses_jobs("f:3: ", cause)) << text;
  }
  EXPECT_THAT([] { parse_jobs(std::string(300, 'n') + "[1-9]", "f"); },
              refuses_jobs("f:1: ", "longer than"));
}

TEST(JobsFile, ReadsTheSameHoweverItWasSaved) {
  for (const char* text : {"n[1-2] x\n", "\xef\xbb\xbfn1,n2,x\r\n", " n1\tn2\xc2\xa0x",
                           "# running\n\nn[1, 2], x, n1  # job 7\n"}) {
    const JobsFile file = parse_jobs(text, "f");
    ASSERT_EQ(file.jobs.size(), 1U) << text;
    EXPECT_THAT(file.jobs[0].servers, ElementsAre("n1", "n2", "x")) << text;
  }
}

TEST(Servers, RailsFollowAdapterNamesAndRanksFollowTheLine) {
  const Fabric fabric = with_host_names(
      "AB a a a b b b", {"n1 mlx5_10", "n1 mlx5_2", "n1 mlx5_11", "n2 mlx5_0", "n2 mlx5_1", "n3"});
  const Placement placement = Servers(fabric).place(parse_jobs("n1\nn3 n2 gone n1\n", "f"));
  ASSERT_THAT(placement.listed_as, ElementsAre(1));
  const auto& rails = placement.jobs[0].rails;
  ASSERT_EQ(rails.size(), 3U);
  EXPECT_THAT(names_on(fabric, rails[0]), ElementsAre("n3", "n2 mlx5_0", "-", "n1 mlx5_2"));
  EXPECT_THAT(names_on(fabric, rails[1]), ElementsAre("-", "n2 mlx5_1", "-", "n1 mlx5_10"));
  ASSERT_EQ(placement.absences.size(), 1U);
  EXPECT_THAT(placement.absences[0].warning, testing::StartsWith("f:2: server \"gone\""));
}

TEST(Servers, HalfANameAtTheEndIsAFault) {
  const Servers servers(with_host_names("AB a b", {"node1", "node2"}));
  EXPECT_EQ(servers.read_jobs("node1 node2", "f").jobs.size(), 1U);
  EXPECT_THAT([&] { servers.read_jobs("node1 nod", "f"); }, refuses_jobs("f:1: ", "cut short"));
}

TEST(MeasuredJobs, EachIsMeasuredWhileTheOthersRun) {
  const auto plan = make_plan(
      with_host_names("AB a a a a b b", {"a1", "a2", "a3", "a4", "b1", "b2"}), {}, nullptr);
  const MeasuredJobs jobs = measure_jobs(parse_jobs("a1 b1\na2 b2\na3 a4\n", "f"), plan->fabric,
                                         plan->graph, plan->tables.forwarding, 1);
  ASSERT_EQ(jobs.each.size(), 3U);
  for (const MeasuredJob& job : jobs.each) {
    EXPECT_DOUBLE_EQ(job.flows.ring.share, job.line == 3 ? 1 : 0.5);
    EXPECT_DOUBLE_EQ(job.flows.shift.share, job.line == 3 ? 1 : 0.5);
    EXPECT_DOUBLE_EQ(job.speed(), job.line == 3 ? 1 : 0.5);
  }
  EXPECT_NEAR(jobs.flows.ring.share, 2.0 / 3, 1e-9);
}

}  // namespace
}  // namespace osmlash
