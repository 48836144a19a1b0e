#include "plugin/routing/job_watcher.h"

#include <fmt/core.h>

#include <algorithm>

namespace osmlash {
namespace {

std::size_t count_new(const std::vector<Job>& now, const std::vector<Job>& before) {
  return static_cast<std::size_t>(std::ranges::count_if(
      now, [&](const Job& job) { return !std::binary_search(before.begin(), before.end(), job); }));
}

}  // namespace

void JobWatcher::follow(const std::filesystem::path& path) {
  file_.follow(path);
  if (ticker_ || path.empty()) return;
  ticker_.emplace(limits::file_poll_period,
                  [this] { daemon_.guarded("watching the jobs file", [this] { poll(); }); });
}

std::vector<Job> JobWatcher::jobs_in(const Fabric& fabric) {
  if (!ticker_) return {};
  const std::lock_guard lock(mutex_);
  servers_.emplace(fabric);
  std::vector<Job> jobs;
  daemon_.guarded("placing the jobs", [&] { jobs = current_jobs(); });
  if (jobs != routed_) {
    daemon_.info(fmt::format("jobs: {} running, {} started, {} ended", jobs.size(),
                             count_new(jobs, routed_), count_new(routed_, jobs)));
  }
  routed_ = jobs;
  return jobs;
}

std::string JobWatcher::problem() const {
  const std::lock_guard lock(mutex_);
  return problem_;
}

// Most changes of a busy queue are jobs on one server, which need no routing. A fault that comes or
// goes moves nothing, but the status is renewed only with a routing.
void JobWatcher::poll() {
  if (!file_.poll()) return;
  {
    const std::lock_guard lock(mutex_);
    const std::string before = problem_;
    if (current_jobs() == routed_ && problem_ == before) return;
  }
  daemon_.reroutes.ask();
}

std::vector<Job> JobWatcher::current_jobs() {
  if (!servers_) return {};
  if (WatchedFile::Content content = file_.content(); content != seen_) {
    seen_ = std::move(content);
    adopt(seen_, *servers_);
  }
  Placement placement = servers_->place(last_good_);
  report(placement.absences);
  std::vector<Job>& jobs = placement.jobs;
  std::sort(jobs.begin(), jobs.end());
  jobs.erase(std::unique(jobs.begin(), jobs.end()), jobs.end());
  return std::move(jobs);
}

void JobWatcher::adopt(const WatchedFile::Content& content, const Servers& servers) {
  try {
    if (!content.problem.empty()) throw std::runtime_error(content.problem);
    last_good_ = servers.read_jobs(content.text, content.path);
    problem_.clear();
  } catch (const std::runtime_error& problem) {
    problem_ = problem.what();
    daemon_.warn(fmt::format("the jobs stay as they were: {}", problem.what()));
  }
}

// By name, since a job's line moves as others start and end.
void JobWatcher::report(const std::vector<Placement::Absence>& absences) {
  std::set<std::string> absent;
  std::size_t fresh = 0;
  for (const auto& [server, warning] : absences) {
    if (!absent.insert(server).second || absent_.contains(server)) continue;
    if (++fresh <= limits::max_examples) daemon_.warn(warning);
  }
  if (fresh > limits::max_examples) {
    daemon_.warn(fmt::format("{}: {} more lines name servers that are not in the fabric",
                             last_good_.name, fresh - limits::max_examples));
  }
  absent_ = std::move(absent);
}

}  // namespace osmlash
