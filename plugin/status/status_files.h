// Keeps the status files current: after sweeps, with a heartbeat between them, and at shutdown.
#pragma once

#include <mutex>
#include <optional>
#include <utility>

#include "base/ticker.h"
#include "operations/status_format.h"
#include "plugin/opensm/feature.h"
#include "plugin/status/sweep_watch.h"

namespace osmlash {

class StatusFiles {
 public:
  // `situation` is called on a thread of its own.
  StatusFiles(const Daemon& daemon, std::function<Situation()> situation);
  ~StatusFiles();
  StatusFiles(const StatusFiles&) = delete;
  StatusFiles& operator=(const StatusFiles&) = delete;

  // For the sweeper, without the subnet's lock. Fills in the times and OpenSM's state.
  void publish(Status status);
  // Under that lock too: it leaves the writing to the next tick.
  void note_failed_sweep(const char* error);

 private:
  using Clock = std::chrono::steady_clock;

  void tick();
  void measure_load();
  void look_around();
  void write();

  const Daemon& daemon_;
  const std::chrono::seconds period_;
  WatchedFile cabling_plan_{limits::max_topology_bytes};

  // The ticker's.
  std::function<Situation()> situation_;
  Inspector inspector_;
  SweepWatch sweep_watch_{daemon_.osm, limits::max_missed_sweeps* period_};
  std::filesystem::path followed_plan_;

  std::mutex mutex_;  // guards all below; never held while waiting for OpenSM's locks
  std::optional<Status> status_;
  Inspection inspection_;
  std::string sweeping_ = "on";
  std::filesystem::path folder_;
  std::filesystem::path plan_file_;
  Clock::time_point next_beat_;
  bool load_is_old_ = false;
  std::string failure_;

  std::optional<Ticker> ticker_;
};

}  // namespace osmlash
