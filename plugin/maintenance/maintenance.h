// Ties the Caretaker to OpenSM's sweeps, to the drain file and to the operator's commands.
//
// Drains and holds change only in heavy sweeps. Those look at the fabric afresh, and their last
// event comes after the multicast tables are out, which is when a cable is safe to pull.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "base/ticker.h"
#include "base/watched_file.h"
#include "engine/plan.h"
#include "maintenance/caretaker.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

class Maintenance {
 public:
  // Requests for a sweep are numbered from 1.
  using Ticket = std::uint64_t;

  struct View {
    std::shared_ptr<const Plan> plan;  // null unless our routing is in force
    Upkeep upkeep;
    Ticket served = 0;                  // the last one that a finished sweep took up
    std::vector<std::string> problems;  // why that sweep's tables are not all in place
  };

  explicit Maintenance(const Daemon& daemon);

  // For the engine, in this order. The first and the last run without the subnet's lock.
  void after_discovery();
  bool take_rebalance();
  std::vector<PortRef> cables_to_avoid(const Fabric& fabric, std::span<const PortRef> unhealthy);
  void after_routing(std::shared_ptr<const Plan> plan);
  void after_tables();
  void after_sweep(bool is_ours, std::vector<std::string> problems);
  // In place of the last three.
  void after_failure(const char* problem);

  // For any thread, without the subnet's lock.
  View view() const;
  Fabric remembered() const;
  std::vector<std::string> release(std::optional<Place> place);
  Ticket ask_for_sweep(bool rebalance);

 private:
  void log_remarks(const std::string& ending);
  void look_for_work();
  void start_heavy_sweep() const;

  const Daemon& daemon_;
  WatchedFile drain_file_{limits::max_drain_bytes};
  std::atomic<Caretaker::Time> next_release_ = Caretaker::Time::max();

  mutable std::mutex mutex_;  // guards the rest; taken after the subnet's lock
  Caretaker caretaker_;
  std::shared_ptr<const Plan> plan_;
  std::vector<std::string> problems_;
  Ticket issued_ = 0;
  Ticket taken_ = 0;
  Ticket served_ = 0;
  Ticket rebalance_ = 0;  // the request for one that is open
  bool discovered_ = false;

  Ticker ticker_;
};

}  // namespace osmlash
