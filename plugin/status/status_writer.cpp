#include "plugin/status/status_writer.h"

#include <ctime>
#include <utility>

#include "base/files.h"
#include "fabric/io/dump_formats.h"
#include "plugin/status/status_lanes.h"

namespace osmlash {
namespace {

const char* name_of_state(std::uint8_t sm_state) {
  switch (sm_state) {
    case IB_SMINFO_STATE_MASTER:
      return "master";
    case IB_SMINFO_STATE_STANDBY:
      return "standby";
    case IB_SMINFO_STATE_DISCOVERING:
      return "discovering";
    default:
      return "inactive";
  }
}

class StatusWriter final : public Feature {
 public:
  StatusWriter(const Daemon& daemon, std::function<RoutingStatus()> routing)
      : daemon_(daemon), routing_(std::move(routing)) {}

  void on_event(osm_epi_event_id_t event) override {
    switch (event) {
      case OSM_EVENT_ID_HEAVY_SWEEP_START:
        // A sweep that fails to route raises no event of its own, so it shows only now.
        if (std::exchange(sweeping_, true) || sweeps_ == 0) write_status(false);
        ++sweeps_;
        break;
      case OSM_EVENT_ID_UCAST_ROUTING_DONE:
        if (!sweeping_) write_status(true);  // a reroute, which no other event follows
        break;
      case OSM_EVENT_ID_STATE_CHANGE:
        sweeping_ = false;
        write_status(false);
        break;
      case OSM_EVENT_ID_SUBNET_UP:
        finish_sweep();
        break;
      default:
        break;
    }
  }

 private:
  // OpenSM raises SUBNET_UP after a sweep with errors too, but dumps nothing then.
  void finish_sweep() {
    sweeping_ = false;
    const bool up = daemon_.osm.subn.subnet_initialization_error == FALSE;
    if (up && osm_log_is_active(&daemon_.osm.log, OSM_LOG_ROUTING) != FALSE) write_lanes();
    write_status(up);
  }

  Status gather(bool up) const {
    const SubnetLock lock(daemon_.osm);
    const osm_subn_t& subnet = daemon_.osm.subn;
    const osm_routing_engine* engine = daemon_.osm.routing_engine_used;
    const bool is_master = subnet.sm_state == IB_SMINFO_STATE_MASTER;
    Status status;
    status.time = std::time(nullptr);
    status.port_guid = daemon_.instance.port();
    status.is_first_instance = daemon_.instance.suffix().empty();
    status.sm_state = name_of_state(subnet.sm_state);
    status.subnet_up = up;
    if (is_master && engine != nullptr && engine->name != nullptr) status.engine = engine->name;
    status.sweeps = sweeps_;
    status.switches = cl_qmap_count(&subnet.sw_guid_tbl);
    for (const osm_port_t* port : items_of<osm_port_t>(subnet.port_guid_tbl)) {
      if (osm_node_get_type(port->p_node) != IB_NODE_TYPE_SWITCH) ++status.hosts;
    }
    return status;
  }

  void write_status(bool up) {
    try_writing(status_failure_, [&] {
      Status status = gather(up);
      if (!status.engine.empty()) status.routing = routing_();
      const std::string& chosen = daemon_.options.status_dir;
      const auto folder = chosen.empty() ? daemon_.cache_dir() : std::filesystem::path(chosen);
      write_file_atomically(daemon_.instance.own(folder / "osmlash-status.json"),
                            status_as_json(status));
      write_file_atomically(daemon_.instance.own(folder / "osmlash.prom"),
                            status_as_prometheus(status));
    });
  }

  void write_lanes() {
    try_writing(lanes_failure_, [&] {
      std::filesystem::path folder;
      std::string text;
      {
        const SubnetLock lock(daemon_.osm);
        if (daemon_.osm.subn.opt.dump_files_dir == nullptr) return;
        folder = daemon_.osm.subn.opt.dump_files_dir;
        text = format_lanes_in_force(daemon_.osm);
      }
      write_file_atomically(folder / dump::lanes_file, text);
    });
  }

  // Logs a failure only if it is not the same as the last time.
  template <class Write>
  void try_writing(std::string& last_failure, Write write) const {
    try {
      write();
      last_failure.clear();
    } catch (const std::exception& problem) {
      if (std::exchange(last_failure, problem.what()) != problem.what())
        daemon_.warn(problem.what());
    }
  }

  const Daemon& daemon_;
  std::function<RoutingStatus()> routing_;
  std::uint64_t sweeps_ = 0;
  bool sweeping_ = false;
  std::string status_failure_;
  std::string lanes_failure_;
};

}  // namespace

std::unique_ptr<Feature> make_status_writer(const Daemon& daemon,
                                            std::function<RoutingStatus()> routing) {
  return std::make_unique<StatusWriter>(daemon, std::move(routing));
}

}  // namespace osmlash
