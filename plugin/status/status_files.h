// Keeps the status files current: after sweeps, with a heartbeat between them, and at shutdown.
#pragma once

#include <mutex>
#include <optional>
#include <utility>

#include "base/ticker.h"
#include "plugin/status/status_format.h"

namespace osmlash {

class StatusFiles {
 public:
  explicit StatusFiles(const Daemon& daemon);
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
  void write();

  const Daemon& daemon_;
  const std::chrono::seconds period_;

  std::mutex mutex_;  // guards all below; never held while waiting for OpenSM's locks
  std::optional<Status> status_;
  std::filesystem::path folder_;
  Clock::time_point next_beat_;
  bool load_is_old_ = false;
  std::string failure_;

  std::optional<Ticker> ticker_;
};

}  // namespace osmlash
