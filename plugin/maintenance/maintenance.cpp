#include "plugin/maintenance/maintenance.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "plugin/maintenance/drain_check.h"

namespace osmlash {

Maintenance::Maintenance(const Daemon& daemon)
    : daemon_(daemon), ticker_(limits::file_poll_period, [this] {
        daemon_.guarded("watching the drain file", [&] { look_for_work(); });
      }) {}

void Maintenance::after_discovery() {
  {
    // Before the file is read, so that a ticket covers what its holder wrote.
    const std::lock_guard lock(mutex_);
    taken_ = issued_;
    discovered_ = true;
    if (daemon_.osm.subn.coming_out_of_standby != FALSE) rebalance_ = 0;
  }
  const std::string& chosen = daemon_.options.drain;
  drain_file_.follow(chosen.empty() ? absolute(daemon_.cache_file("osmlash-drain"))
                                    : std::filesystem::path(chosen));
  const WatchedFile::Content file = drain_file_.content();
  const std::lock_guard lock(mutex_);
  caretaker_.read_drains(file.path, file.text, file.is_missing ? "" : file.problem);
}

bool Maintenance::take_rebalance() {
  const std::lock_guard lock(mutex_);
  return rebalance_ <= taken_ && std::exchange(rebalance_, 0) != 0;
}

std::vector<PortRef> Maintenance::cables_to_avoid(const Fabric& fabric,
                                                  std::span<const PortRef> unhealthy) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(discovered_, false)) {
    caretaker_.observe(fabric, Caretaker::Time::clock::now(), daemon_.options.flap_hold);
  }
  std::vector<PortRef> avoided =
      caretaker_.decide(fabric, unhealthy, Guid{cl_ntoh64(daemon_.osm.subn.sm_port_guid)});
  next_release_ = caretaker_.next_release();
  return avoided;
}

void Maintenance::after_routing(std::shared_ptr<const Plan> plan) {
  const std::lock_guard lock(mutex_);
  const bool is_first = std::exchange(plan_, plan) == nullptr;
  if (is_first && plan->baseline) caretaker_.recall(*plan->baseline->fabric);
  const std::uint64_t moved = plan->diagnostics.transition.changes.moved;
  caretaker_.note_routing(plan->fabric, plan->graph, moved);
  log_remarks(fmt::format("; this sweep moves {} entries", moved));
}

void Maintenance::after_tables() {
  const std::lock_guard lock(mutex_);
  mark_drains_in_use(daemon_.osm.subn, caretaker_.drains());
}

void Maintenance::after_sweep(bool is_ours, std::vector<std::string> problems) {
  const SubnetLock subnet_lock(daemon_.osm);
  const std::lock_guard lock(mutex_);
  for (const Drain& drain : caretaker_.upkeep().drains) {
    if (drain.is_in_use && drain.part)
      problems.push_back(describe(*drain.part) + " still carries routes between hosts");
  }
  if (!is_ours) {
    plan_.reset();
    rebalance_ = 0;
    problems.emplace_back("osmlash does not route this subnet");
  }
  if (problems.empty() && daemon_.osm.subn.subnet_initialization_error != FALSE) {
    problems.emplace_back("the sweep ended with errors, which OpenSM's log names");
  }
  problems_ = std::move(problems);
  served_ = taken_;
}

void Maintenance::after_failure(const char* problem) {
  const std::lock_guard lock(mutex_);
  problems_ = {problem};
  served_ = taken_;
  log_remarks("");
}

Maintenance::View Maintenance::view() const {
  const std::lock_guard lock(mutex_);
  return {plan_, caretaker_.upkeep(), served_, problems_};
}

Fabric Maintenance::remembered() const {
  const std::lock_guard lock(mutex_);
  return caretaker_.remembered();
}

std::vector<std::string> Maintenance::release(std::optional<Place> place) {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> sentences = caretaker_.release(place);
  for (const std::string& sentence : sentences) daemon_.info("on request, " + sentence);
  return sentences;
}

Maintenance::Ticket Maintenance::ask_for_sweep(bool rebalance) {
  std::unique_lock lock(mutex_);
  const Ticket ticket = ++issued_;
  if (rebalance) rebalance_ = ticket;
  lock.unlock();
  start_heavy_sweep();
  return ticket;
}

void Maintenance::log_remarks(const std::string& ending) {
  for (const Remark& remark : caretaker_.take_remarks()) {
    if (remark.is_warning) {
      daemon_.warn(remark.text + ending);
    } else {
      daemon_.info(remark.text + ending);
    }
  }
}

void Maintenance::look_for_work() {
  Caretaker::Time release = next_release_;
  const bool hold_is_over = release <= Caretaker::Time::clock::now() &&
                            next_release_.compare_exchange_strong(release, Caretaker::Time::max());
  if (drain_file_.poll() || hold_is_over) start_heavy_sweep();
}

// As SIGHUP does. A standby catches up when it takes over.
void Maintenance::start_heavy_sweep() const {
  if (!daemon_.is_master()) return;
  const SubnetLock lock(daemon_.osm);
  daemon_.osm.subn.force_heavy_sweep = TRUE;
  osm_sm_signal(&daemon_.osm.sm, OSM_SIGNAL_SWEEP);
}

}  // namespace osmlash
