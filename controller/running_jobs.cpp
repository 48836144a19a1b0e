#include "controller/running_jobs.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "fabric/io/hostlist.h"

namespace osmlash {

namespace {

// A job without an id is known by its servers.
void note_starts_and_ends(const JobsFile* before, const JobsFile& now, std::vector<Notice>& log) {
  const auto note = [&](const JobsFile& file, const JobsFile* other, const char* event,
                        const char* verb) {
    const auto key_of = [](const ListedJob& job) -> std::string_view {
      return job.id.empty() ? job.hostlist : job.id;
    };
    std::unordered_set<std::string_view> known;
    for (const ListedJob& job :
         other != nullptr ? std::span(other->jobs) : std::span<const ListedJob>())
      known.insert(key_of(job));
    for (const ListedJob& job : file.jobs) {
      if (job.servers.empty() || known.contains(key_of(job))) continue;
      const std::string title = job.id.empty() ? "a job" : "job " + job.id;
      log.push_back(
          {.level = Notice::Level::Unlogged,
           .text = fmt::format("{} {} on {}", title, verb, compress_hostlist(job.servers)),
           .event = event,
           .job = job.id.empty() ? job.servers.front() : job.id});
    }
  };
  if (before != nullptr) note(*before, &now, "job_ended", "ended");
  note(now, before, "job_started", before != nullptr ? "started" : "is running");
}

}  // namespace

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
    if (is_new_file || !problem_.empty()) {
      auto listed = std::make_shared<JobsFile>(servers_->read_jobs(file.text, file.path));
      note_starts_and_ends(last_good_.get(), *listed, log);
      last_good_ = std::move(listed);
    }
    problem_.clear();
  } catch (const std::runtime_error& problem) {
    problem_ = problem.what();
  }
  try {
    if (last_good_) place(log);
  } catch (const std::runtime_error& problem) {
    problem_ = problem.what();
  }
  if (!problem_.empty() && problem_ != before)
    log.push_back({Notice::Level::Warning, "the jobs stay as they were: " + problem_});
}

void RunningJobs::place(std::vector<Notice>& log) {
  Placement placement = servers_->place(*last_good_);
  report(placement.absences, log);
  std::vector<Job>& jobs = placement.jobs;
  std::sort(jobs.begin(), jobs.end());
  jobs.erase(std::unique(jobs.begin(), jobs.end()), jobs.end());
  placement.listed_as.clear();
  placement_ = std::make_shared<Placement>(std::move(placement));
}

std::optional<JobSearch> RunningJobs::next_search(const std::shared_ptr<const Plan>& plan) {
  if (searching_ || result_ || jobs().empty() || !plan->baseline) return std::nullopt;
  if (plan->job_routes && plan->job_routes->served == jobs()) {
    asked_ = {};
    return std::nullopt;
  }
  if (asked_.jobs == jobs() && suits(asked_, *plan)) return std::nullopt;
  searching_ = true;
  return asked_ = {plan, jobs()};
}

bool RunningJobs::note_result(JobSearch search, const Plan* plan, std::vector<Notice>& log) {
  searching_ = false;
  if (!search.problem.empty()) {
    log.push_back({Notice::Level::Error, "new jobs keep their usual routes: " + search.problem});
  } else if (!search.routes || plan == nullptr || !suits(search, *plan) || jobs().empty()) {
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
                               last_good_->name, fresh - limits::max_examples)});
  }
  absent_ = std::move(absent);
}

}  // namespace osmlash
