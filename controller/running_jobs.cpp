#include "controller/running_jobs.h"

#include <fmt/core.h>

#include <algorithm>

namespace osmlash {

void RunningJobs::read(const WatchedFile::Content& file, const RoutedFabric& seen,
                       std::vector<Notice>& log) {
  const bool is_new_file = file != content_;
  if (!is_new_file && (file.path.empty() || fabric_ == seen.shared_fabric())) return;
  if (fabric_ != seen.shared_fabric())
    servers_ = std::make_shared<Servers>(seen.fabric, seen.graph);
  fabric_ = seen.shared_fabric();
  content_ = file;
  const std::string before = problem_;
  try {
    // Also after a new name, without which the file may have looked cut short.
    if (!file.problem.empty()) throw std::runtime_error(file.problem);
    if (is_new_file || !problem_.empty()) last_good_ = servers_->read_jobs(file.text, file.path);
    problem_.clear();
  } catch (const std::runtime_error& problem) {
    problem_ = problem.what();
  }
  try {
    Placement placement = servers_->place(last_good_);
    report(placement.absences, log);
    jobs_ = std::move(placement.jobs);
  } catch (const std::runtime_error& problem) {
    problem_ = problem.what();
  }
  std::sort(jobs_.begin(), jobs_.end());
  jobs_.erase(std::unique(jobs_.begin(), jobs_.end()), jobs_.end());
  if (!problem_.empty() && problem_ != before)
    log.push_back({Notice::Level::Warning, "the jobs stay as they were: " + problem_});
}

std::optional<JobSearch> RunningJobs::next_search(const std::shared_ptr<const Plan>& plan) {
  if (searching_ || result_ || jobs_.empty() || !plan->baseline) return std::nullopt;
  if (plan->job_routes && plan->job_routes->served == jobs_) {
    asked_ = {};
    return std::nullopt;
  }
  if (asked_.jobs == jobs_ && suits(asked_, *plan)) return std::nullopt;
  searching_ = true;
  return asked_ = {plan, jobs_};
}

bool RunningJobs::note_result(JobSearch search, const Plan* plan, std::vector<Notice>& log) {
  searching_ = false;
  if (!search.problem.empty()) {
    log.push_back({Notice::Level::Error, "new jobs keep their usual routes: " + search.problem});
  } else if (!search.routes || plan == nullptr || !suits(search, *plan) || jobs_.empty()) {
    asked_ = {};
  } else {
    result_ = std::move(search);
  }
  return result_.has_value();
}

bool RunningJobs::suits(const JobSearch& search, const Plan& plan) {
  return search.plan && search.plan->after_faults == plan.after_faults &&
         search.plan->shared_fabric() == plan.shared_fabric();
}

// By name, since a job's line moves as others start and end.
void RunningJobs::report(const std::vector<Placement::Absence>& absences,
                         std::vector<Notice>& log) {
  std::set<std::string> absent;
  std::size_t fresh = 0;
  for (const auto& [server, warning] : absences) {
    if (!absent.insert(server).second || absent_.contains(server)) continue;
    if (++fresh <= limits::max_examples) log.push_back({Notice::Level::Warning, warning});
  }
  if (fresh > limits::max_examples) {
    log.push_back({Notice::Level::Warning,
                   fmt::format("{}: {} more lines name servers that are not in the fabric",
                               last_good_.name, fresh - limits::max_examples)});
  }
  absent_ = std::move(absent);
}

}  // namespace osmlash
