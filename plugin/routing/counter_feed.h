// Takes the readings of OpenSM's performance manager, whose threads must never wait for a routing.
#pragma once

#include <mutex>

#include "operations/port_meters.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

class CounterFeed {
 public:
  explicit CounterFeed(const Daemon& daemon) : daemon_(daemon) {}

  // From any thread.
  void add(const osm_epi_pe_event_t& event);
  // From one thread. It gives the same report until that changes.
  std::shared_ptr<const CounterReport> digest(const Fabric& fabric, WallTime now);

 private:
  const Daemon& daemon_;
  std::mutex mutex_;
  std::vector<CounterReading> waiting_;

  PortMeters meters_;
  std::shared_ptr<const CounterReport> report_ = std::make_shared<CounterReport>();
  bool has_news_ = true;
  std::chrono::steady_clock::time_point reported_;
};

}  // namespace osmlash
