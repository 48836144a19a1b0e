// Follows the jobs file, and has the jobs' routes searched for beside the sweeps.
#pragma once

#include <set>
#include <utility>

#include "base/watched_file.h"
#include "engine/job_routes.h"
#include "fabric/io/servers.h"
#include "maintenance/condition.h"

namespace osmlash {

struct JobSearch {
  std::shared_ptr<const Plan> plan;
  std::vector<Job> jobs;
  std::shared_ptr<const JobRoutes> routes{};  // its result; null if it was stopped or failed
  std::string problem{};
};

class RunningJobs {
 public:
  // While the file is missing or faulty, the jobs are those of the last good one.
  void read(const WatchedFile::Content& file, const RoutedFabric& seen, std::vector<Notice>& log);
  // Their order does not depend on that of the lines.
  const std::vector<Job>& jobs() const { return placement_->jobs; }
  const std::shared_ptr<const Placement>& placement() const { return placement_; }
  std::string file() const { return content_.path; }
  // Why they are those of an earlier reading, or empty.
  const std::string& problem() const { return problem_; }

  // One at a time, so that a busy queue cannot starve them, and none twice.
  std::optional<JobSearch> next_search(const std::shared_ptr<const Plan>& plan);
  // Returns whether the result suits the plan in force.
  bool note_result(JobSearch search, const Plan* plan, std::vector<Notice>& log);
  // Whether the search under way has lost its point.
  bool is_search_stale(const Plan& plan) const { return searching_ && !suits(asked_, plan); }
  std::optional<JobSearch> take_result() { return std::exchange(result_, {}); }
  static bool suits(const JobSearch& search, const Plan& plan);

 private:
  void place(std::vector<Notice>& log);
  void report(const std::vector<Placement::Absence>& absences, std::vector<Notice>& log);

  WatchedFile::Content content_;
  std::shared_ptr<const Fabric> fabric_;
  std::shared_ptr<const Servers> servers_;
  std::shared_ptr<const JobsFile> last_good_;
  std::string problem_;
  std::set<std::string> absent_;  // servers that have been reported
  std::shared_ptr<const Placement> placement_ = std::make_shared<Placement>();

  JobSearch asked_;
  bool searching_ = false;
  std::optional<JobSearch> result_;
};

}  // namespace osmlash
