#include "plugin/routing/counter_feed.h"

namespace osmlash {
namespace {

// None while it is off. The console can change both.
std::optional<std::chrono::seconds> perfmgr_period([[maybe_unused]] const osm_opensm_t& osm) {
#ifdef ENABLE_OSM_PERF_MGR
  if (osm.perfmgr.state == PERFMGR_STATE_ENABLED)
    return std::chrono::seconds(osm.perfmgr.sweep_time_s);
#endif
  return std::nullopt;
}

}  // namespace

void CounterFeed::add(const osm_epi_pe_event_t& event) {
  const CounterReading reading{{Guid{event.port_id.node_guid}, PortNumber{event.port_id.port_num}},
                               std::chrono::steady_clock::now(),
                               std::chrono::seconds(event.time_diff_s),
                               event.symbol_err_cnt,
                               event.rcv_err,
                               event.link_err_recover + event.link_integrity + event.buffer_overrun,
                               event.link_downed,
                               event.xmit_wait};
  const std::lock_guard lock(mutex_);
  if (waiting_.size() < limits::max_waiting_readings) waiting_.push_back(reading);
}

std::shared_ptr<const CounterReport> CounterFeed::digest(const Fabric& fabric, WallTime now) {
  std::vector<CounterReading> readings;
  {
    const std::lock_guard lock(mutex_);
    readings.swap(waiting_);
  }
  meters_.add(readings, fabric, now);
  has_news_ = has_news_ || !readings.empty();
  // A report looks at every port, so it waits for the end of a round of readings.
  const auto time = std::chrono::steady_clock::now();
  if (!(has_news_ && readings.empty()) && time < reported_ + limits::heartbeat_period)
    return report_;
  has_news_ = false;
  reported_ = time;
  const auto period = perfmgr_period(daemon_.osm);
  CounterReport report = period ? meters_.report(time, *period) : CounterReport{};
  if (report != *report_) report_ = std::make_shared<CounterReport>(std::move(report));
  return report_;
}

}  // namespace osmlash
