#include "fabric/live/discovery.h"

#include <fmt/core.h>
#include <infiniband/ibnetdisc.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "base/limits.h"
#include "base/progress.h"
#include "fabric/io/node_names.h"
#include "fabric/link_rate.h"

namespace osmlash {
namespace {

constexpr unsigned state_down = 1;
constexpr unsigned state_active = 4;
constexpr unsigned has_extended_speeds = 1U << 14;
constexpr unsigned fdr10_bit = 1;

NodeAccess access_to(const ibnd_node_t& node) {
  // A switch that does not implement MulticastFDBTop reports 0.
  const unsigned top = field_of(node.switchinfo, IB_SW_MCAST_FDB_TOP_F);
  const unsigned highest_mlid = top >= limits::max_unicast_lid ? top : IB_MAX_MCAST_LID;
  return {node.path_portid, field_of(node.switchinfo, IB_SW_LINEAR_FDB_TOP_F),
          std::min(field_of(node.switchinfo, IB_SW_MCAST_FDB_CAP_F),
                   highest_mlid - limits::max_unicast_lid),
          field_of(node.info, IB_NODE_PARTITION_CAP_F)};
}

ActiveLink active_link(const ibnd_port_t& port, const ibnd_port_t* capable) {
  return {
      field_of(port.info, IB_PORT_LINK_WIDTH_ACTIVE_F),
      field_of(port.info, IB_PORT_LINK_SPEED_ACTIVE_F),
      field_of(port.info, IB_PORT_LINK_SPEED_EXT_ACTIVE_F),
      capable != nullptr && (field_of(capable->info, IB_PORT_CAPMASK_F) & has_extended_speeds) != 0,
      (field_of(port.ext_info, IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F) & fdr10_bit) != 0};
}

NodeId add_node(Fabric& fabric, const ibnd_node_t& node) {
  const NodeKind other = node.type == IB_NODE_ROUTER ? NodeKind::Router : NodeKind::Ca;
  const NodeId id = fabric.add_node(
      node.type == IB_NODE_SWITCH ? NodeKind::Switch : other, Guid{node.guid}, node.nodedesc,
      std::min(static_cast<unsigned>(node.numports), limits::max_port));
  fabric.nodes[id].device_id = static_cast<std::uint16_t>(field_of(node.info, IB_NODE_DEVID_F));
  for (const PortNumber number : fabric.nodes[id].ports.ids()) {
    const ibnd_port_t* found = node.ports[raw(number)];
    if (found == nullptr) continue;
    Port& port = fabric.port({id, number});
    const ibnd_port_t* capable = node.type == IB_NODE_SWITCH ? node.ports[0] : found;
    set_link_rate(port, active_link(*found, capable));
    port.data_vls = data_vls_of_code(field_of(found->info, IB_PORT_OPER_VLS_F));
    if (node.type == IB_NODE_SWITCH && number != PortNumber{0}) continue;
    port.guid = Guid{found->guid};
    port.lid = Lid{found->base_lid <= limits::max_unicast_lid ? found->base_lid : std::uint16_t{0}};
    port.lmc = found->lmc;
  }
  return id;
}

void note_left_out(Discovery& result, const std::vector<PortRef>& ports, std::string_view why) {
  if (ports.empty()) return;
  const PortRef first = std::ranges::min(ports);
  const Node& node = result.fabric.nodes[first.node];
  result.not_checked.push_back(
      fmt::format("Links left out because {}: {}, such as on port {} of {} {}.", why, ports.size(),
                  raw(first.port), node.name, hex_of(node.guid)));
}

void add_cables(Discovery& result, const std::map<const ibnd_node_t*, NodeId>& ids) {
  std::vector<PortRef> unanswered;
  std::vector<PortRef> inactive;
  for (const auto& [node, id] : ids) {
    for (const PortNumber number : IdRange<PortNumber>(1, result.fabric.nodes[id].ports.size())) {
      const ibnd_port_t* port = node->ports[raw(number)];
      if (port == nullptr || field_of(port->info, IB_PORT_STATE_F) <= state_down) continue;
      const PortRef near{id, number};
      const ibnd_port_t* peer = port->remoteport;
      if (peer == nullptr || peer->portnum > static_cast<int>(limits::max_port)) {
        unanswered.push_back(near);
        continue;
      }
      const PortRef far{ids.at(peer->node), static_cast<PortNumber>(peer->portnum)};
      if (field_of(port->info, IB_PORT_STATE_F) >= state_active &&
          field_of(peer->info, IB_PORT_STATE_F) >= state_active) {
        result.fabric.connect(near, far);
      } else if (near < far) {
        inactive.push_back(near);
      }
    }
  }
  note_left_out(result, unanswered, "nothing answers behind them");
  note_left_out(result, inactive, "they are not Active");
}

ib_portid_t find_sa(const ibnd_fabric_t& found) {
  const ibnd_node_t& own = *found.from_node;
  const ibnd_port_t* port = own.ports[own.type == IB_NODE_SWITCH ? 0 : found.from_portnum];
  if (port == nullptr || field_of(port->info, IB_PORT_STATE_F) <= state_down) {
    throw std::runtime_error("the local port is down; choose another with --ca and --port");
  }
  ib_portid_t sa{};
  sa.lid = static_cast<int>(field_of(port->info, IB_PORT_SMLID_F));
  sa.sl = static_cast<std::uint8_t>(field_of(port->info, IB_PORT_SMSL_F));
  if (sa.lid == 0) throw std::runtime_error("no subnet manager has configured the local port");
  return sa;
}

}  // namespace

Discovery discover(const ScanOptions& options) {
  const Progress progress("Discovering the fabric");
  ibnd_config_t config{};
  config.flags = IBND_CONFIG_MLX_EPI;  // which tells FDR10 from QDR, as in ibnetdiscover
  config.mkey = options.m_key;
  std::string ca = options.ca;
  const std::unique_ptr<ibnd_fabric_t, void (*)(ibnd_fabric_t*)> found(
      ibnd_discover_fabric(ca.empty() ? nullptr : ca.data(), options.port, nullptr, &config),
      ibnd_destroy_fabric);
  if (!found || found->from_node == nullptr) {
    throw std::runtime_error(
        "cannot scan the subnet: that needs an InfiniBand port, the ib_umad module and access to "
        "/dev/infiniband/umad*, which usually means root");
  }
  Discovery result;
  result.sa = find_sa(*found);
  std::map<const ibnd_node_t*, NodeId> ids;
  for (const ibnd_node_t* node = found->nodes; node != nullptr; node = node->next) {
    ids[node] = add_node(result.fabric, *node);
    result.access.push_back(access_to(*node));
  }
  add_cables(result, ids);
  return result;
}

}  // namespace osmlash
