#include "plugin/status/status_writer.h"

#include <utility>

#include "base/files.h"
#include "fabric/io/dump_formats.h"
#include "plugin/status/status_lanes.h"

namespace osmlash {

void StatusWriter::on_event(osm_epi_event_id_t event) {
  switch (event) {
    case OSM_EVENT_ID_HEAVY_SWEEP_START:
      // A sweep that ended early raised no event of its own.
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

// OpenSM raises SUBNET_UP after a sweep with errors too, but dumps nothing then.
void StatusWriter::finish_sweep() {
  sweeping_ = false;
  const bool up = daemon_.osm.subn.subnet_initialization_error == FALSE;
  if (up && osm_log_is_active(&daemon_.osm.log, OSM_LOG_ROUTING) != FALSE) write_lanes();
  write_status(up);
}

Status StatusWriter::gather(bool up) const {
  const SubnetLock lock(daemon_.osm);
  const osm_subn_t& subnet = daemon_.osm.subn;
  const osm_routing_engine* engine = daemon_.osm.routing_engine_used;
  Status status;
  status.port_guid = daemon_.instance.port();
  status.is_first_instance = daemon_.instance.suffix().empty();
  status.subnet_up = up;
  if (engine != nullptr && engine->name != nullptr) status.engine = engine->name;
  status.sweeps = sweeps_;
  status.switches = cl_qmap_count(&subnet.sw_guid_tbl);
  for (const osm_port_t* port : items_of<osm_port_t>(subnet.port_guid_tbl)) {
    if (osm_node_get_type(port->p_node) != IB_NODE_TYPE_SWITCH) ++status.hosts;
  }
  status.partition_policy = daemon_.options.partitions;
  status.partitions = daemon_.partitions;
  return status;
}

void StatusWriter::write_status(bool up) {
  Status status = gather(up);
  if (!status.engine.empty()) status.routing = routing_();
  files_.publish(std::move(status));
}

void StatusWriter::write_lanes() {
  daemon_.try_writing(lanes_failure_, [&] {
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

}  // namespace osmlash
