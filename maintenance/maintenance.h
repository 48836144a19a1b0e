// Follows a fabric from sweep to sweep, and decides which cables routes stay off. No I/O.
#pragma once

#include "maintenance/error_damper.h"
#include "maintenance/flap_damper.h"

namespace osmlash {

// What must outlast the process. Parts are given by the inventory's ids.
struct MaintenanceState {
  Inventory inventory;
  std::string drain_file;
  DrainedPlaces drained;
  FlapDamper damper;
  ErrorDamper error_damper;
  std::set<PortRef> found_idle;
  std::vector<PortRef> avoided;  // by the last routing
};

class Maintenance {
 public:
  Maintenance() = default;
  explicit Maintenance(MaintenanceState state);

  // After a discovery. Holds begin and end only here. Returns whether a switch, or a
  // cable between two, came or went.
  bool observe(const RoutedFabric& seen, WallTime now, std::chrono::seconds first_hold);
  // Whether a hold is over, and waits for a discovery. It says so once.
  bool take_due_release(WallTime now);
  // Between sweeps. Returns whether a hold has begun or ended.
  bool note_errors(std::shared_ptr<const CounterReport> report, WallTime now);
  // The drains in force stay if the text cannot be read.
  void read_drains(const std::string& file, std::string_view text, const std::string& problem);
  // From here on, ports are those of the fabric that was last observed.
  void note_found(std::span<const PortRef> idle, std::span<const PortRef> in_use,
                  std::span<const PortRef> inactive);
  // An end of each cable to avoid. `unusable` ones come last, and are not reported.
  std::vector<PortRef> decide(const RoutedFabric& seen, std::span<const PortRef> unhealthy,
                              std::span<const PortRef> unusable, Guid manager_port);
  void note_routed(std::span<const PortRef> avoided);
  // What the last routing avoided, as far as it is in sight.
  std::vector<PortRef> avoided_before() const;

  // Ends the holds at a known port or switch, or all of them, puts back what was found idle there,
  // and stops missing what is down there. Gives a notice for each.
  std::vector<Notice> release(std::optional<PortRef> place);
  std::vector<Notice> put_back(std::optional<PortRef> place);

  // What has changed since the last call.
  std::vector<Notice> take_notices();
  const MaintenanceState& state() const { return state_; }
  const FabricCondition& condition() const { return condition_; }
  const CounterReport& counters() const { return *counters_; }
  std::span<Drain> drains() { return condition_.drains; }

 private:
  bool is_drained(PortRef at) const;
  bool is_idle_switch(NodeId node, const std::set<PortRef>& uncounted = {}) const;
  void keep_idle_switches_idle(const std::set<PortRef>& fresh_cables);
  std::vector<PortRef> idle_parts() const;
  void list_parts();
  void list_erring();

  MaintenanceState state_;
  std::chrono::seconds first_hold_{};
  WallTime next_release_ = WallTime::max();
  std::shared_ptr<const CounterReport> counters_ = std::make_shared<CounterReport>();
  WallTime counters_time_{};
  std::set<Place> avoided_as_stored_;  // until the first notices
  std::vector<DrainEntry> entries_;
  std::vector<TopologyChange> changes_;
  FabricCondition condition_;
  FabricCondition noticed_;
};

}  // namespace osmlash
