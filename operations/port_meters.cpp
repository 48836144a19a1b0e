#include "operations/port_meters.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/limits.h"

namespace osmlash {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr double fastest_mbps = 800'000;  // for a link of unknown speed
constexpr std::uint64_t full_counter = 0xffff;
constexpr double least_waiting_ticks = 1e6;  // a second has 250 times as many
constexpr unsigned periods_remembered = 5;

// A bad symbol inside a packet counts in both.
std::uint64_t bit_errors_of(const CounterReading& reading) {
  return std::max(reading.symbol_errors, reading.receive_errors);
}

// OpenSM clears a counter that is three quarters full, and takes any answer for success. One that
// refuses seems to rise by its whole value at each reading.
bool is_uncleared(const CounterReading& reading, const CounterReading& last) {
  const std::uint64_t errors = bit_errors_of(reading);
  return errors >= full_counter / 4 * 3 && errors < full_counter && errors == bit_errors_of(last);
}

}  // namespace

void PortMeters::add(std::span<const CounterReading> readings, const Fabric& fabric, WallTime now) {
  std::unordered_map<Guid, const Node*> nodes;
  for (const CounterReading& reading : readings) {
    // A first reading holds all that has gathered since power-on.
    const auto [meter, is_first] = meters_.try_emplace(reading.port, Meter{reading});
    if (is_first) continue;
    double mbps = 0;
    if (bit_errors_of(reading) + reading.link_errors > 0 || meter->second.excess > 0) {
      if (nodes.empty()) {
        for (const Node& node : fabric.nodes) nodes.emplace(node.guid, &node);
      }
      const auto node = nodes.find(reading.port.node);
      if (node != nodes.end() && raw(reading.port.port) < node->second->ports.size())
        mbps = node->second->ports[reading.port.port].mbps;
    }
    advance(meter->second, reading, mbps > 0 ? mbps : fastest_mbps, now);
  }
}

void PortMeters::advance(Meter& meter, const CounterReading& reading, double mbps, WallTime now) {
  // Pulling a cable makes errors, and the next one may be another.
  if (reading.times_down > 0) {
    meter = {reading, meter.readings};
    return;
  }
  const CounterReading last = std::exchange(meter.last, reading);
  const double seconds = std::max(Seconds(reading.time - last.time).count(), 0.5);
  ++meter.readings;
  // If only some counters were reset, or OpenSM forgot the port, the others' old counts look new.
  const bool is_of_unknown_age = seconds > Seconds(reading.counted_for).count() + 2;
  if (!is_of_unknown_age) meter.ticks_per_second = static_cast<double>(reading.xmit_wait) / seconds;
  if (is_of_unknown_age && meter.bad_readings == 0) return;

  const auto bit_errors =
      is_uncleared(reading, last) ? 0 : static_cast<double>(bit_errors_of(reading));
  const auto link_errors = static_cast<double>(reading.link_errors);
  const double allowed = limits::allowed_bit_error_rate * mbps * 1e6 * seconds;
  const double excess = bit_errors + limits::errors_per_link_error * link_errors - allowed;
  meter.excess = std::clamp(meter.excess + excess, 0.0, limits::error_burst);
  if (excess > 0 && meter.excess >= limits::error_burst) {
    ++meter.bad_readings;
    meter.clean_readings = 0;
    meter.errors_per_second = (bit_errors + link_errors) / seconds;
    meter.last_bad = now;
  } else if (meter.bad_readings > 0 && ++meter.clean_readings >= limits::error_readings) {
    meter.bad_readings = 0;
    meter.excess = 0;
  }
}

CounterReport PortMeters::report(std::chrono::steady_clock::time_point now,
                                 std::chrono::seconds period) {
  std::erase_if(meters_, [&](const auto& meter) {
    return now - meter.second.last.time > periods_remembered * period + limits::heartbeat_period;
  });
  CounterReport report{Metering::Starting};
  for (const auto& [port, meter] : meters_) {
    // By one port's third reading, all have had the second, which gives a rate.
    if (meter.readings >= 3) report.metering = Metering::On;
    if (meter.ticks_per_second >= least_waiting_ticks)
      report.waiting.push_back({port, meter.ticks_per_second});
    if (meter.bad_readings == 0) continue;
    report.erring.push_back({port, meter.errors_per_second});
    if (meter.bad_readings >= limits::error_readings && meter.clean_readings == 0)
      report.erring.back().confirmed = meter.last_bad;
  }
  return report;
}

}  // namespace osmlash
