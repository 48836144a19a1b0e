// Checks partitions.conf just before OpenSM parses it, which is right after each heavy sweep's
// discovery, and gives OpenSM a repaired copy.
#include <algorithm>
#include <optional>
#include <set>

#include "plugin/opensm/feature.h"
#include "plugin/partitions/partition_copy.h"
#include "plugin/partitions/partition_groups.h"
#include "qos/partitions/guard.h"

// After plugin/opensm/opensm.h, which decides the layout of the structs.
#include <opensm/osm_partition.h>

namespace osmlash {
namespace {

// The values that OpenSM compares with a group's when this port asks to join.
qos::HostPort host_port_of(const osm_port_t& port) {
  const ib_port_info_t& info = port.p_physp->port_info;
  // NeighborMTU is not settled yet, so work out what OpenSM is going to set.
  unsigned mtu = ib_port_info_get_mtu_cap(&info);
  if (const osm_physp_t* remote = port.p_physp->p_remote_physp) {
    mtu = std::min<unsigned>(mtu, ib_port_info_get_mtu_cap(&remote->port_info));
  }
  const bool extended = (info.capability_mask & IB_PORT_CAP_HAS_EXT_SPEEDS) != 0;
  const osm_node_t& node = *port.p_node;
  return {Guid{cl_ntoh64(port.guid)},
          node.node_info.node_type == IB_NODE_TYPE_ROUTER ? NodeKind::Router : NodeKind::Ca,
          node.print_desc != nullptr ? node.print_desc : "",
          ib_port_info_compute_rate(&info, extended ? 1 : 0),
          mtu,
          cl_ntoh16(node.node_info.partition_cap)};
}

qos::Subnet subnet_of(osm_opensm_t& osm) {
  const SubnetLock lock(osm);
  qos::Subnet subnet{IB_MAX_RATE, {}, Guid{cl_ntoh64(osm.subn.sm_port_guid)}, {}};
  subnet.qos = osm.subn.opt.qos != FALSE;
  for (const osm_port_t* port : items_of<osm_port_t>(osm.subn.port_guid_tbl)) {
    // Ports that this sweep did not find are still in the table.
    if (port->discovery_count == 0 || port->p_physp == nullptr) continue;
    if (port->p_node->node_info.node_type == IB_NODE_TYPE_SWITCH) continue;
    qos::HostPort host = host_port_of(*port);
    const Node node{
        host.kind, {}, host.node_name, {}, cl_ntoh16(port->p_node->node_info.device_id)};
    if (node.is_aggregation_node()) continue;
    subnet.ports.push_back(std::move(host));
  }
  for (const osm_prtn_t* partition : items_of<osm_prtn_t>(osm.subn.prtn_pkey_tbl)) {
    subnet.partitions_in_force[qos::PKey{cl_ntoh16(partition->pkey)}] = partition->name;
  }
  return subnet;
}

const char* file_of(const osm_subn_opt_t& options) {
  return options.partition_config_file != nullptr ? options.partition_config_file
                                                  : OSM_DEFAULT_PARTITION_CONFIG_FILE;
}

class PartitionGuard : public Feature {
 public:
  explicit PartitionGuard(const Daemon& daemon)
      : daemon_(daemon),
        guard_(file_of(daemon.osm.subn.opt), Daemon::cache_dir(), daemon.instance.suffix()) {
    // A standby never parses the file, yet needs a last good one for the day that it takes over.
    follow_policy();
  }

  void on_event(osm_epi_event_id_t event) override {
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_DONE) {
      follow_policy();
      daemon_.partitions = {};
      if (daemon_.options.partitions == PartitionPolicy::Off) return;
      log_what_is_new(copy_ ? repair(*copy_) : warn());
    } else if (copy_) {
      copy_->point_opensm_at_original();
    }
  }

 private:
  void follow_policy() {
    if (daemon_.options.partitions != PartitionPolicy::Repair) {
      copy_.reset();
    } else if (!copy_) {
      const qos::Subnet undiscovered{IB_MAX_RATE, {}, {}, {}};
      copy_.emplace(daemon_.osm.subn.opt, guard_.repair(undiscovered).for_opensm);
    }
  }

  std::vector<qos::Note> repair(PartitionCopy& copy) {
    // First, so that the previous copy stays in force if anything below throws.
    copy.point_opensm_at_copy();
    qos::Decision decision = guard_.repair(subnet_of(daemon_.osm));
    copy.replace(decision.for_opensm);
    daemon_.partitions.fell_back = decision.fell_back;
    const SubnetLock lock(daemon_.osm);
    update_groups(daemon_.osm, decision);
    return std::move(decision.notes);
  }

  std::vector<qos::Note> warn() {
    qos::Decision decision = guard_.warn(subnet_of(daemon_.osm));
    const SubnetLock lock(daemon_.osm);
    note_outdated_groups(daemon_.osm, decision);
    return std::move(decision.notes);
  }

  void log_what_is_new(const std::vector<qos::Note>& notes) {
    for (const qos::Note& note : notes) {
      if (note.level == qos::Level::Warning) daemon_.partitions.warnings.push_back(note.text);
      if (note.level == qos::Level::Error) daemon_.partitions.errors.push_back(note.text);
      if (logged_.contains(note)) continue;
      if (note.level == qos::Level::Info) daemon_.info(note.text);
      if (note.level == qos::Level::Warning) daemon_.warn(note.text);
      if (note.level == qos::Level::Error) daemon_.error(note.text);
    }
    logged_ = {notes.begin(), notes.end()};
  }

  const Daemon& daemon_;
  qos::Guard guard_;
  std::optional<PartitionCopy> copy_;  // none: only warn
  std::set<qos::Note> logged_;         // what held at the previous sweep
};

}  // namespace

std::unique_ptr<Feature> make_partition_guard(const Daemon& daemon) {
  return std::make_unique<PartitionGuard>(daemon);
}

}  // namespace osmlash
