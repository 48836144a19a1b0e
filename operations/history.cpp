#include "operations/history.h"

#include <set>

#include "diagnosis/rerouted.h"
#include "operations/condition_json.h"
#include "operations/inspection.h"

namespace osmlash {
namespace {

using JobLabels = std::set<std::string>;

class JobsOnParts {
 public:
  explicit JobsOnParts(const Situation& state) : state_(state) {}

  void add_jobs_on(const Part& part, JobLabels& labels) {
    if (!state_.plan || state_.jobs->jobs.empty()) return;
    const Plan& plan = *state_.plan;
    const std::vector<Job>& jobs = state_.jobs->jobs;
    const auto at = switch_port_of(plan.graph, part);
    if (!at) return;
    if (!crossings_) crossings_.emplace(plan.fabric, plan.graph, plan.tables.forwarding, jobs);
    if (at->port != PortNumber{0}) {
      for (const std::size_t job : crossings_->jobs_across(*at)) labels.insert(label_of(jobs[job]));
      return;
    }
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      if (crossings_->passes(job, plan.graph.switch_of[at->node]))
        labels.insert(label_of(jobs[job]));
    }
  }

 private:
  const Situation& state_;
  std::optional<Crossings> crossings_;
};

JobLabels jobs_rerouted_in(const Episode& episode) {
  JobLabels labels;
  if (!episode.before.plan || !episode.after.plan || episode.after.jobs->jobs.empty())
    return labels;
  const Rerouting rerouting(*episode.before.plan, *episode.after.plan);
  for (const Job& job : episode.after.jobs->jobs) {
    if (rerouting.touches(job)) labels.insert(label_of(job));
  }
  return labels;
}

}  // namespace

void add_records(const Episode& episode, const std::string& master, HistoryLines& lines) {
  JobsOnParts before(episode.before);
  JobsOnParts after(episode.after);
  for (const Notice& notice : episode.notices) {
    if (notice.event.empty()) continue;
    JobLabels jobs;
    if (notice.event == "rerouted" || notice.event == "jobs_routed")
      jobs = jobs_rerouted_in(episode);
    if (!notice.job.empty()) jobs.insert(notice.job);
    OrderedJson record{
        {"time", std::chrono::duration<double>(episode.time.time_since_epoch()).count()},
        {"event", notice.event},
        {"text", notice.text}};
    if (notice.part) {
      record["ends"] = ends_as_json(*notice.part);
      before.add_jobs_on(*notice.part, jobs);
      after.add_jobs_on(*notice.part, jobs);
    }
    if (!jobs.empty()) record["jobs"] = jobs;
    if (!notice.asker.user.empty()) record["user"] = notice.asker.user;
    if (!notice.asker.reason.empty()) record["reason"] = notice.asker.reason;
    record["master"] = master;
    (notice.event.starts_with("job") ? lines.jobs : lines.fabric) +=
        record.dump(-1, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
  }
}

}  // namespace osmlash
