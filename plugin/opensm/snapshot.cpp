#include "plugin/opensm/snapshot.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "base/limits.h"

namespace osmlash {
namespace {

NodeKind kind_of(const osm_node_t& node) {
  if (node.sw != nullptr) return NodeKind::Switch;
  return node.node_info.node_type == IB_NODE_TYPE_ROUTER ? NodeKind::Router : NodeKind::Ca;
}

std::uint8_t width_of(const ib_port_info_t& info) {
  switch (info.link_width_active) {
    case IB_LINK_WIDTH_ACTIVE_1X:
      return 1;
    case IB_LINK_WIDTH_ACTIVE_2X:
      return 2;
    case IB_LINK_WIDTH_ACTIVE_8X:
      return 8;
    case IB_LINK_WIDTH_ACTIVE_12X:
      return 12;
    default:
      return 4;
  }
}

// Both speed fields have one bit per generation. A switch states its capabilities on port 0.
std::uint32_t mbps_per_lane(const ib_port_info_t& info, const ib_port_info_t& capabilities) {
  const unsigned extended = (capabilities.capability_mask & IB_PORT_CAP_HAS_EXT_SPEEDS) != 0
                                ? ib_port_info_get_link_speed_ext_active(&info)
                                : 0;
  if (extended == IB_LINK_SPEED_EXT_ACTIVE_14) return 14'000;
  if (extended != 0) return 12'500 * extended;
  return 2'500 * std::max<unsigned>(1, ib_port_info_get_link_speed_active(&info));
}

// OperationalVLs is not settled when routing runs, so work out what OpenSM is going to set.
std::uint8_t data_vls_of(const osm_physp_t& physp, std::uint8_t max_op_vls) {
  unsigned code = std::min(ib_port_info_get_vl_cap(&physp.port_info), max_op_vls);
  if (physp.p_remote_physp != nullptr) {
    code = std::min<unsigned>(code, ib_port_info_get_vl_cap(&physp.p_remote_physp->port_info));
  }
  return static_cast<std::uint8_t>(std::min(limits::max_data_vls, 1U << (std::max(code, 1U) - 1)));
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

}  // namespace

Snapshot take_snapshot(osm_opensm_t& osm) {
  Snapshot snapshot;
  Fabric& fabric = snapshot.fabric;
  std::unordered_map<const osm_node_t*, NodeId> id_of;
  for (osm_node_t* node : items_of<osm_node_t>(osm.subn.node_guid_tbl)) {
    // A switch that never answered SwitchInfo has no tables to fill.
    if (node->node_info.node_type == IB_NODE_TYPE_SWITCH && node->sw == nullptr) continue;
    const unsigned highest = std::min<unsigned>(node->node_info.num_ports, limits::max_port);
    id_of[node] = fabric.add_node(kind_of(*node), Guid{cl_ntoh64(node->node_info.node_guid)},
                                  node->print_desc != nullptr ? node->print_desc : "", highest);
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
      port.width = width_of(info);
      port.mbps =
          port.width * mbps_per_lane(info, management != nullptr ? management->port_info : info);
      port.data_vls = data_vls_of(*physp, osm.subn.opt.max_op_vls);
      port.mtu = mtu_of(info);

      if (number != PortNumber{0}) port.peer = peer_of(*physp, fabric, id_of);
    }
  }
  return snapshot;
}

ib_slvl_table_t* sl2vl_cache(const osm_physp_t* out, PortNumber in) {
  if (out == nullptr || raw(in) >= cl_ptr_vector_get_size(&out->slvl_by_port)) return nullptr;
  return osm_physp_get_slvl_tbl(out, raw(in));
}

std::optional<Sl2Vl> cached_sl2vl(const osm_physp_t* out, PortNumber in) {
  const ib_slvl_table_t* cached = sl2vl_cache(out, in);
  if (cached == nullptr) return std::nullopt;
  Sl2Vl table;
  for (const Sl sl : IdRange<Sl>(0, sl_count))
    table.set(sl, Vl{ib_slvl_table_get(cached, raw(sl))});
  return table;
}

}  // namespace osmlash
