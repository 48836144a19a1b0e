#include "plugin/routing/subnet_reader.h"

#include <algorithm>

#include "plugin/opensm/snapshot.h"

namespace osmlash {
namespace {

PortFacts facts_of(const osm_physp_t* physp) {
  if (physp == nullptr) return {};
  const ib_port_info_t& info = physp->port_info;
  const std::uint8_t state = ib_port_info_get_port_state(&info);
  return {state == IB_LINK_ACTIVE, state >= IB_LINK_ARMED,
          (info.capability_mask & IB_PORT_CAP_HAS_SL_MAP) != 0,
          ib_port_info_get_vl_cap(&info) > 1
              ? ArbitrationCapacity{info.vl_arb_high_cap, info.vl_arb_low_cap}
              : ArbitrationCapacity{0, 0}};
}

std::uint16_t blocks_for(unsigned count, unsigned per_block) {
  return static_cast<std::uint16_t>((count + per_block - 1) / per_block);
}

void add_switch_facts(const osm_subn_t& subnet, const osm_switch_t& sw,
                      const osm_physp_t& management, DeviceFacts& facts) {
  const ib_switch_info_t& info = sw.switch_info;
  facts.blocks_in_use = blocks_for(
      std::min<unsigned>(cl_ntoh16(info.lin_top) + 1U, cl_ntoh16(info.lin_cap)), block_size);
  facts.blocks = blocks_for(sw.max_lid_ho + 1U, block_size);
  unsigned groups = cl_ntoh16(info.mcast_cap);
  const unsigned top = cl_ntoh16(info.mcast_top);
  if ((management.port_info.capability_mask & IB_PORT_CAP_HAS_MCAST_FDB_TOP) != 0 &&
      top + 1 >= IB_LID_MCAST_START_HO)
    groups = std::min(groups, top + 1 - IB_LID_MCAST_START_HO);
  facts.multicast_blocks = blocks_for(std::min(groups, 0x4000U), IB_MCAST_BLOCK_SIZE);
  facts.enhanced_port0 = ib_switch_info_is_enhanced_port0(&info) != 0;
  facts.takes_wide_writes =
      subnet.opt.use_optimized_slvl != FALSE && ib_switch_info_get_opt_sl2vlmapping(&info) != 0;
}

}  // namespace

Subnet read_subnet(osm_opensm_t& osm) {
  Snapshot snapshot = take_snapshot(osm);
  IdVector<NodeId, DeviceFacts> devices(snapshot.nodes.size());
  for (const NodeId id : snapshot.nodes.ids()) {
    Node& node = snapshot.fabric.nodes[id];
    DeviceFacts& facts = devices[id];
    facts.ports.resize(node.ports.size());
    for (const PortNumber port : node.ports.ids())
      facts.ports[port] = facts_of(snapshot.physp({id, port}));
    const osm_physp_t* management = node.is_switch() ? snapshot.physp({id, {}}) : nullptr;
    if (management == nullptr) continue;
    add_switch_facts(osm.subn, *snapshot.nodes[id]->sw, *management, facts);
    // A switch without SL2VL tables can offer routing only one VL.
    if (management->port_info.base_lid == 0 || facts.ports.front().maps_sls) continue;
    for (Port& port : node.ports) port.data_vls = 1;
  }
  return {RoutedFabric(std::move(snapshot.fabric)), std::move(devices),
          std::move(snapshot.unhealthy), Guid{cl_ntoh64(osm.subn.sm_port_guid)}};
}

osm_physp_t* physp_at(osm_subn_t& subnet, Place place) {
  osm_node_t* node = osm_get_node_by_guid(&subnet, cl_hton64(raw(place.node)));
  if (node == nullptr || raw(place.port) >= node->physp_tbl_size) return nullptr;
  return osm_node_get_physp_ptr(node, raw(place.port));
}

std::size_t hash_of_names(const osm_subn_t& subnet) {
  std::size_t hash = 0;
  for (const osm_node_t* node : items_of<osm_node_t>(subnet.node_guid_tbl)) {
    if (node->print_desc != nullptr)
      hash = 31 * hash + std::hash<std::string_view>{}(node->print_desc);
  }
  return hash;
}

}  // namespace osmlash
