// Tells operators and their monitoring how the subnet stands. docs/monitoring.md lists the fields.
#pragma once

#include <functional>

#include "plugin/status/status_files.h"

namespace osmlash {

// This feature must hear of each event after the engine has.
class StatusWriter final : public Feature {
 public:
  // `routing` is called on the sweeper thread only.
  StatusWriter(const Daemon& daemon, std::function<RoutingStatus()> routing,
               std::function<Situation()> situation)
      : daemon_(daemon), routing_(std::move(routing)), files_(daemon, std::move(situation)) {}

  void on_event(osm_epi_event_id_t event) override;
  // A sweep that cannot route ends without an event. The caller may hold the subnet's lock.
  void note_failed_sweep(const char* error) { files_.note_failed_sweep(error); }

 private:
  void finish_sweep();
  Status gather(bool up) const;
  void write_status(bool up);
  void write_lanes();

  const Daemon& daemon_;
  std::function<RoutingStatus()> routing_;
  StatusFiles files_;
  std::uint64_t sweeps_ = 0;
  bool sweeping_ = false;
  std::string lanes_failure_;
};

}  // namespace osmlash
