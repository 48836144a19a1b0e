// The plugin is a set of features that each follow OpenSM's events on their own.
#pragma once

#include <exception>
#include <filesystem>
#include <memory>
#include <string_view>
#include <utility>

#include "base/options.h"
#include "operations/partitions_status.h"
#include "plugin/opensm/instance.h"
#include "plugin/opensm/opensm.h"

namespace osmlash {

// What every feature is given. It outlives them all.
struct Daemon {
  explicit Daemon(osm_opensm_t& osm);

  osm_opensm_t& osm;
  Instance instance;
  Options options;                      // the sweeper changes them, under the subnet's lock
  mutable PartitionsStatus partitions;  // the sweeper's alone

  // One of IB_SMINFO_STATE_*. For any thread, without the subnet's lock.
  std::uint8_t sm_state() const;
  bool is_master() const { return sm_state() == IB_SMINFO_STATE_MASTER; }

  // Each writes one line to OpenSM's log, starting "osmlash:". Control characters are escaped.
  void info(std::string_view message) const noexcept;
  void warn(std::string_view message) const noexcept;
  void error(std::string_view message) const noexcept;

  // Where OpenSM keeps guid2lid.
  static std::filesystem::path cache_dir();
  // This instance's file of that name, in that folder.
  std::filesystem::path cache_file(const char* name) const {
    return instance.own(cache_dir() / name);
  }

  // Runs `work` and logs what it throws, since no exception may reach OpenSM's C code. Returns
  // whether it finished.
  template <class Work>
  bool guarded(std::string_view task, Work&& work) const noexcept {
    try {
      work();
      return true;
    } catch (const std::exception& problem) {
      log_failure(task, problem.what());
    } catch (...) {
      log_failure(task, "unknown exception");
    }
    return false;
  }

  // The same with a warning, unless the failure is the same as the last time.
  template <class Write>
  bool try_writing(std::string& last_failure, Write&& write, const char* consequence = "") const {
    try {
      write();
      last_failure.clear();
    } catch (const std::exception& problem) {
      if (std::exchange(last_failure, problem.what()) != problem.what())
        warn(last_failure + consequence);
    }
    return last_failure.empty();
  }

 private:
  void log_failure(std::string_view task, const char* cause) const noexcept;
};

// Made in the plugin's `create`, on OpenSM's main thread and before it binds its port. A
// constructor or on_event may throw: the plugin logs that and goes on.
class Feature {
 public:
  virtual ~Feature() = default;

  // Called on the sweeper thread, without the subnet's lock, for HEAVY_SWEEP_START,
  // HEAVY_SWEEP_DONE, UCAST_ROUTING_DONE, SUBNET_UP and STATE_CHANGE.
  virtual void on_event(osm_epi_event_id_t event) = 0;
  // For each port that the performance manager reads, on any thread. It must not wait.
  virtual void on_counters(const osm_epi_pe_event_t& /*reading*/) {}
};

// This comes first, so that the others see the options of the sweep that they hear of.
std::unique_ptr<Feature> make_option_reader(Daemon& daemon);
// Each may return null if its option turns it off.
std::unique_ptr<Feature> make_partition_guard(const Daemon& daemon);
std::unique_ptr<Feature> make_loopback_keeper(const Daemon& daemon);
std::unique_ptr<Feature> make_lash_engine(const Daemon& daemon);

}  // namespace osmlash
