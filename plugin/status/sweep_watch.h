// Tells whether OpenSM still sweeps. Light sweeps raise no event, and a sweeper can hang without
// the subnet's lock, so this looks at whether it takes up the signals that it is sent.
#pragma once

#include <chrono>

#include "plugin/opensm/opensm.h"

namespace osmlash {

class SweepWatch {
 public:
  SweepWatch(osm_opensm_t& osm, std::chrono::seconds patience) : osm_(osm), patience_(patience) {}

  // "on", "off" or "stuck". Call it several times a second.
  const char* look() {
    cl_spinlock_acquire(&osm_.sm.signal_lock);
    const bool is_due = osm_.sm.signal_mask != 0;
    cl_spinlock_release(&osm_.sm.signal_lock);
    const auto now = std::chrono::steady_clock::now();
    const auto sent =
        static_cast<std::uint32_t>(osm_.stats.qp0_mads_sent - osm_.stats.qp0_unicasts_sent);
    if (!is_due || static_cast<std::int32_t>(sent - sent_) > polls_of_other_managers) {
      sent_ = sent;
      last_progress_ = now;
    }
    if (now - last_progress_ > patience_) return "stuck";
    return osm_.subn.sweeping_enabled != FALSE ? "on" : "off";
  }

 private:
  static constexpr std::int32_t polls_of_other_managers = 100;  // more requests are a sweep's

  osm_opensm_t& osm_;
  std::chrono::seconds patience_;
  std::uint32_t sent_ = 0;
  std::chrono::steady_clock::time_point last_progress_ = std::chrono::steady_clock::now();
};

}  // namespace osmlash
