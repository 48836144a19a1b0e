#include "plugin/opensm/snapshot.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "base/limits.h"
#include "fabric/link_rate.h"

namespace osmlash {
namespace {

NodeKind kind_of(const osm_node_t& node) {
  if (node.sw != nullptr) return NodeKind::Switch;
  return node.node_info.node_type == IB_NODE_TYPE_ROUTER ? NodeKind::Router : NodeKind::Ca;
}

// OperationalVLs is not settled when routing runs, so work out what OpenSM is going to set.
std::uint8_t data_vls_of(const osm_physp_t& physp, std::uint8_t max_op_vls) {
  unsigned code = std::min(ib_port_info_get_vl_cap(&physp.port_info), max_op_vls);
  if (physp.p_remote_physp != nullptr) {
    code = std::min<unsigned>(code, ib_port_info_get_vl_cap(&physp.p_remote_physp->port_info));
  }
  return data_vls_of_code(code);
}

std::uint16_t mtu_of(const ib_port_info_t& info) {
  const unsigned code = ib_port_info_get_mtu_cap(&info);
  return static_cast<std::uint16_t>(code >= IB_MIN_MTU && code <= IB_MAX_MTU ? 128U << code : 0);
}

void copy_address(osm_subn_t& subnet, const osm_physp_t& physp, Port& port) {
  port.guid = Guid{cl_ntoh64(physp.port_guid)};
  // A port that missed its Set(PortInfo) may still show a LID that now belongs to another.
  const osm_port_t* owner = osm_get_port_by_lid(&subnet, physp.port_info.base_lid);
  if (owner == nullptr || owner->guid != physp.port_guid) return;
  port.lid = Lid{cl_ntoh16(physp.port_info.base_lid)};
  port.lmc = ib_port_info_get_lmc(&physp.port_info);
}

std::optional<PortRef> peer_of(const osm_physp_t& physp, const Fabric& fabric,
                               const std::unordered_map<const osm_node_t*, NodeId>& id_of) {
  const osm_physp_t* remote = physp.p_remote_physp;
  if (remote == nullptr || remote == &physp || remote->p_remote_physp != &physp)
    return std::nullopt;
  const auto peer = id_of.find(remote->p_node);
  if (peer == id_of.end() || remote->port_num == 0 ||
      remote->port_num >= fabric.nodes[peer->second].ports.size()) {
    return std::nullopt;
  }
  return PortRef{peer->second, PortNumber{remote->port_num}};
}

// By its own name, since the one that is printed may be a name map's.
std::uint16_t device_id_of(const osm_node_t& node) {
  const std::string_view name(reinterpret_cast<const char*>(node.node_desc.description),
                              sizeof node.node_desc.description);
  return name.find("Aggregation Node") != std::string_view::npos
             ? aggregation_device_id
             : cl_ntoh16(node.node_info.device_id);
}

}  // namespace

Snapshot take_snapshot(osm_opensm_t& osm) {
  Snapshot snapshot;
  Fabric& fabric = snapshot.fabric;
  std::unordered_map<const osm_node_t*, NodeId> id_of;
  id_of.reserve(cl_qmap_count(&osm.subn.node_guid_tbl));
  for (osm_node_t* node : items_of<osm_node_t>(osm.subn.node_guid_tbl)) {
    // A switch that never answered SwitchInfo has no tables to fill.
    if (node->node_info.node_type == IB_NODE_TYPE_SWITCH && node->sw == nullptr) continue;
    const unsigned highest = std::min<unsigned>(node->node_info.num_ports, limits::max_port);
    id_of[node] = fabric.add_node(kind_of(*node), Guid{cl_ntoh64(node->node_info.node_guid)},
                                  node->print_desc != nullptr ? node->print_desc : "", highest);
    fabric.nodes.back().device_id = device_id_of(*node);
    snapshot.nodes.push_back(node);
  }

  for (const NodeId id : fabric.nodes.ids()) {
    Node& node = fabric.nodes[id];
    const osm_physp_t* management = node.is_switch() ? snapshot.physp({id, {}}) : nullptr;
    for (const PortNumber number : node.ports.ids()) {
      const osm_physp_t* physp = snapshot.physp({id, number});
      if (physp == nullptr) continue;
      const ib_port_info_t& info = physp->port_info;
      Port& port = node.ports[number];
      if (!node.is_switch() || physp == management) copy_address(osm.subn, *physp, port);
      const ib_net32_t capabilities =
          (management != nullptr ? management->port_info : info).capability_mask;
      set_link_rate(port, {info.link_width_active, ib_port_info_get_link_speed_active(&info),
                           ib_port_info_get_link_speed_ext_active(&info),
                           (capabilities & IB_PORT_CAP_HAS_EXT_SPEEDS) != 0});
      port.is_fdr10 = (physp->ext_port_info.link_speed_active & FDR10) != 0 &&
                      port.mbps == port.width * 10'000U;
      port.data_vls = data_vls_of(*physp, osm.subn.opt.max_op_vls);
      port.mtu = mtu_of(info);

      if (number != PortNumber{0}) port.peer = peer_of(*physp, fabric, id_of);
      if (port.peer && osm_physp_is_healthy(physp) == FALSE)
        snapshot.unhealthy.push_back({id, number});
    }
  }
  return snapshot;
}

std::optional<Sl2Vl> cached_sl2vl(const osm_physp_t* out, PortNumber in) {
  if (out == nullptr || raw(in) >= cl_ptr_vector_get_size(&out->slvl_by_port)) return std::nullopt;
  const ib_slvl_table_t* cached = osm_physp_get_slvl_tbl(out, raw(in));
  Sl2Vl table;
  for (const Sl sl : IdRange<Sl>(0, sl_count))
    table.set(sl, Vl{ib_slvl_table_get(cached, raw(sl))});
  return table;
}

}  // namespace osmlash
