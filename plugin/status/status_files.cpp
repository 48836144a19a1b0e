#include "plugin/status/status_files.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <ctime>

#include "base/files.h"
#include "verify/metrics.h"

namespace osmlash {
namespace {

namespace fs = std::filesystem;

const char* name_of_state(std::uint8_t sm_state) {
  switch (sm_state) {
    case IB_SMINFO_STATE_MASTER:
      return "master";
    case IB_SMINFO_STATE_STANDBY:
      return "standby";
    case IB_SMINFO_STATE_DISCOVERING:
      return "discovering";
    default:
      return "inactive";
  }
}

// What a master knew no longer holds once it is none.
void set_state(Status& status, std::uint8_t sm_state) {
  status.sm_state = name_of_state(sm_state);
  if (sm_state == IB_SMINFO_STATE_MASTER) return;
  status.subnet_up = false;
  status.engine.clear();
  status.routing = {};
  status.load.reset();
}

std::chrono::seconds heartbeat_period(std::uint32_t sweep_interval) {
  if (sweep_interval == 0) return limits::heartbeat_period;
  return std::min(limits::heartbeat_period, std::chrono::seconds(sweep_interval));
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

LinkLoad load_of(const Plan& plan) {
  const Metrics metrics = measure_paths(plan.graph, plan.tables);
  LinkLoad load{"", metrics.max_load, metrics.even_load};
  if (metrics.max_load == 0) return load;
  const auto busiest = std::ranges::max_element(metrics.load) - metrics.load.begin();
  const Link& link = plan.graph.links[static_cast<LinkId>(busiest)];
  load.busiest_cable =
      describe(part_at(plan.fabric, {plan.graph.switches[link.from].node, link.from_port}));
  return load;
}

// `osmlash status` looks in the cache folder.
void point_at(const fs::path& file, const fs::path& link) {
  std::error_code ignored;
  if (equivalent(file, link, ignored)) return;
  remove(link, ignored);
  create_symlink(file, link, ignored);
}

}  // namespace

StatusFiles::StatusFiles(const Daemon& daemon, std::function<Situation()> situation)
    : daemon_(daemon),
      period_(heartbeat_period(daemon.osm.subn.opt.sweep_interval)),
      situation_(std::move(situation)) {
  ticker_.emplace(limits::file_poll_period,
                  [this] { daemon_.guarded("the heartbeat", [&] { tick(); }); });
}

StatusFiles::~StatusFiles() {
  ticker_.reset();
  daemon_.guarded("writing the status", [&] {
    if (!status_) return;
    status_->is_running = false;
    set_state(*status_, IB_SMINFO_STATE_NOTACTIVE);
    write();
  });
}

void StatusFiles::publish(Status status) {
  status.time = std::time(nullptr);
  status.host = host_name();
  const std::string& chosen = daemon_.options.status_dir;
  const fs::path folder = chosen.empty() ? Daemon::cache_dir() : fs::path(chosen);
  const std::uint8_t sm_state = daemon_.sm_state();

  const std::lock_guard lock(mutex_);
  if (status_ && folder != folder_) {
    // Left there, they would look like those of an opensm that died.
    std::error_code ignored;
    remove(daemon_.instance.own(folder_ / "osmlash-status.json"), ignored);
    remove(daemon_.instance.own(folder_ / "osmlash.prom"), ignored);
  }
  folder_ = folder;
  plan_file_ = daemon_.options.plan;
  if (status_) status.load = status_->load;
  load_is_old_ = load_is_old_ || !status_ || status_->routing.plan != status.routing.plan;
  set_state(status, sm_state);
  status_ = std::move(status);
  write();
}

void StatusFiles::note_failed_sweep(const char* error) {
  const std::lock_guard lock(mutex_);
  if (!status_) return;
  status_->subnet_up = false;
  std::vector<std::string>& errors = status_->routing.errors;
  if (std::ranges::count(errors, error) == 0) errors.emplace_back(error);
  next_beat_ = {};
}

void StatusFiles::tick() {
  measure_load();
  look_around();
  std::unique_lock lock(mutex_);
  if (!status_ || Clock::now() < next_beat_) return;
  lock.unlock();
  // An opensm that is stuck with this lock gives no heartbeat.
  { const SubnetLock alive(daemon_.osm); }
  const std::uint8_t sm_state = daemon_.sm_state();  // a handover raises no event
  lock.lock();
  if (Clock::now() < next_beat_) return;  // the sweeper has just written, and knows better
  set_state(*status_, sm_state);
  write();
}

// It takes about as long as the check, so the sweeper is spared it.
void StatusFiles::measure_load() {
  std::unique_lock lock(mutex_);
  if (!std::exchange(load_is_old_, false) || !status_ || !status_->routing.plan) return;
  const std::shared_ptr<const Plan> plan = status_->routing.plan;
  lock.unlock();
  LinkLoad load = load_of(*plan);
  lock.lock();
  status_->load = std::move(load);
  next_beat_ = {};
}

void StatusFiles::look_around() {
  std::unique_lock lock(mutex_);
  const bool is_other_plan = std::exchange(followed_plan_, plan_file_) != plan_file_;
  lock.unlock();
  if (is_other_plan) cabling_plan_.follow(followed_plan_);
  if (is_other_plan || cabling_plan_.poll()) inspector_.set_cabling_plan(cabling_plan_.content());
  std::optional<Inspection> inspection = inspector_.inspect(situation_());
  const char* sweeping = sweep_watch_.look();
  lock.lock();
  if (inspection) inspection_ = std::move(*inspection);
  if (std::exchange(sweeping_, sweeping) != sweeping || inspection) next_beat_ = {};
}

void StatusFiles::write() {
  if (!status_) return;
  status_->inspection = status_->routing.plan ? inspection_ : Inspection{};
  status_->sweeping = sweeping_;
  status_->heartbeat = std::time(nullptr);
  next_beat_ = Clock::now() + period_;
  daemon_.try_writing(failure_, [&, &status = *status_] {
    const fs::path json = daemon_.instance.own(folder_ / "osmlash-status.json");
    write_file_atomically(json, status_as_json(status));
    write_file_atomically(daemon_.instance.own(folder_ / "osmlash.prom"),
                          status_as_prometheus(status));
    point_at(json, daemon_.cache_file("osmlash-status.json"));
  });
}

}  // namespace osmlash
