#include "plugin/routing/lane_sender.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "plugin/opensm/snapshot.h"
#include "sl2vl/writes.h"

extern "C" int wait_for_pending_transactions(osm_stats_t* stats);

namespace osmlash {
namespace {

constexpr int unknown_byte = 0xff;
// Bounds the memory of the packets that wait in OpenSM's queue.
constexpr std::size_t packets_per_batch = 20'000;
constexpr std::size_t probed_switches = 4;

constexpr std::uint32_t all_out_ports = 0x10000;
constexpr std::uint32_t all_in_ports = 0x20000;

struct Packet {
  osm_physp_t* port;  // whose route and M_Key reach the device
  ib_net16_t attribute;
  std::uint32_t modifier;
  std::array<std::uint8_t, IB_SMP_DATA_SIZE> payload{};
  std::size_t turn = 0;  // among the packets for its node

  template <class Table>
  Packet(osm_physp_t* port, ib_net16_t attribute, std::uint32_t modifier, const Table& table)
      : port(port), attribute(attribute), modifier(modifier) {
    std::memcpy(payload.data(), &table, sizeof table);
  }
};

osm_node_t* find_node(osm_opensm_t& osm, const Node& node) {
  osm_node_t* found = osm_get_node_by_guid(&osm.subn, cl_hton64(raw(node.guid)));
  return found != nullptr && (found->sw != nullptr) == node.is_switch() ? found : nullptr;
}

osm_physp_t* physp_of(osm_node_t& node, PortNumber port) {
  return raw(port) < node.physp_tbl_size ? osm_node_get_physp_ptr(&node, raw(port)) : nullptr;
}

void mark_unknown(ib_slvl_table_t* table) {
  if (table != nullptr) std::memset(table, unknown_byte, sizeof *table);
}

std::vector<PortNumber> cabled_ports(const Node& node, osm_node_t& seen) {
  std::vector<PortNumber> ports;
  for (const PortNumber port : node.ports.ids()) {
    if (node.ports[port].peer && physp_of(seen, port) != nullptr) ports.push_back(port);
  }
  return ports;
}

bool maps_sls(const osm_physp_t& end_port) {
  return (end_port.port_info.capability_mask & IB_PORT_CAP_HAS_SL_MAP) != 0;
}

// Marks every table of the port, and on a switch also those for packets that come in on it.
void mark_port_unknown(osm_node_t& node, PortNumber number, const std::vector<PortNumber>& ports) {
  osm_physp_t* port = physp_of(node, number);
  std::memset(port->vl_arb, unknown_byte, sizeof port->vl_arb);
  if (node.sw == nullptr) {
    if (maps_sls(*port)) mark_unknown(sl2vl_cache(port, {}));
    return;
  }
  if (physp_of(node, {}) == nullptr || !maps_sls(*physp_of(node, {}))) return;
  const bool enhanced = ib_switch_info_is_enhanced_port0(&node.sw->switch_info) != 0;
  for (const PortNumber other : ports) {
    if (other == number) continue;
    if (number != PortNumber{0} || enhanced) mark_unknown(sl2vl_cache(port, other));
    if (other != PortNumber{0} || enhanced)
      mark_unknown(sl2vl_cache(physp_of(node, other), number));
  }
}

osm_madw_context_t context_for(const osm_physp_t& port, ib_net16_t attribute, bool set) {
  osm_madw_context_t context{};
  const ib_net64_t node_guid = port.p_node->node_info.node_guid;
  if (attribute == IB_MAD_ATTR_SLVL_TABLE) {
    context.slvl_context = {node_guid, port.port_guid, set ? TRUE : FALSE};
  } else {
    context.vla_context = {node_guid, port.port_guid, set ? TRUE : FALSE};
  }
  return context;
}

void transmit(osm_opensm_t& osm, const Packet& packet) {
  const osm_madw_context_t context = context_for(*packet.port, packet.attribute, true);
  const bool wide = packet.attribute == IB_MAD_ATTR_SLVL_TABLE &&
                    (packet.modifier & (all_in_ports | all_out_ports)) != 0;
  osm_req_set(&osm.sm, &packet.port->dr_path, packet.payload.data(), packet.payload.size(),
              packet.attribute, cl_hton32(packet.modifier), FALSE,
              ib_port_info_get_m_key(&packet.port->port_info),
              wide ? osm.subn.opt.long_transaction_timeout : 0, CL_DISP_MSGID_NONE, &context);
}

// Lists the packets that one node still needs.
class NodeUpdate {
 public:
  NodeUpdate(const LaneTables& tables, NodeId id, osm_node_t& node, std::vector<Packet>& packets)
      : tables_(tables), id_(id), node_(node), packets_(packets) {}

  void add_host(const std::vector<PortNumber>& cabled) {
    for (const PortNumber number : cabled) {
      osm_physp_t* port = physp_of(node_, number);
      add_arbitration(*port, port, 0);
      const Sl2Vl wanted = tables_.sl2vl({id_, number}, {});
      if (!maps_sls(*port) || cached_sl2vl(port, {}).value_or(wanted) == wanted) continue;
      packets_.emplace_back(port, IB_MAD_ATTR_SLVL_TABLE, 0, to_wire(wanted));
    }
  }

  void add_switch(const std::vector<PortNumber>& cabled) {
    osm_physp_t* management = physp_of(node_, {});
    if (management == nullptr) return;
    const ib_switch_info_t& info = node_.sw->switch_info;
    const SwitchPorts ports{cabled, ib_switch_info_is_enhanced_port0(&info) != 0,
                            ib_switch_info_get_opt_sl2vlmapping(&info) != 0};
    for (const PortNumber port : cabled)
      add_arbitration(*physp_of(node_, port), management, raw(port));
    if (ports.enhanced_port0) add_arbitration(*management, management, 0);
    if (!maps_sls(*management)) return;

    const TableAt wanted = [&](PortNumber in, PortNumber out) {
      return tables_.sl2vl({id_, out}, in);
    };
    const TableAt present = [&](PortNumber in, PortNumber out) {
      const std::optional<Sl2Vl> cached = cached_sl2vl(physp_of(node_, out), in);
      return cached ? *cached : wanted(in, out);
    };
    for (const Sl2VlWrite& write : next_writes(ports, wanted, present)) {
      const std::uint32_t modifier =
          (write.in ? std::uint32_t{raw(*write.in)} << 8 : all_in_ports) |
          (write.out ? raw(*write.out) : all_out_ports);
      packets_.emplace_back(management, IB_MAD_ATTR_SLVL_TABLE, modifier, to_wire(write.table));
    }
  }

 private:
  void add_arbitration(osm_physp_t& port, osm_physp_t* end_port, std::uint32_t modifier) {
    for (unsigned block = 0; block < arbitration_blocks; ++block) {
      const std::size_t bytes = entries_in_block(port, block) * sizeof(ib_vl_arb_element_t);
      if (bytes == 0) continue;
      const auto wanted = tables_.arbitration({id_, PortNumber{port.port_num}}, port, block);
      if (std::memcmp(&wanted, &port.vl_arb[block], bytes) == 0) continue;
      packets_.emplace_back(end_port, IB_MAD_ATTR_VL_ARBITRATION, (block + 1) << 16 | modifier,
                            wanted);
    }
  }

  const LaneTables& tables_;
  NodeId id_;
  osm_node_t& node_;
  std::vector<Packet>& packets_;
};

// Takes nodes from `next` on until a batch is full.
std::vector<Packet> next_batch(osm_opensm_t& osm, const Plan& plan, const LaneTables& tables,
                               std::vector<NodeId>& waiting, std::vector<NodeId>& served) {
  std::vector<Packet> packets;
  for (; !waiting.empty() && packets.size() < packets_per_batch; waiting.pop_back()) {
    const Node& node = plan.fabric.nodes[waiting.back()];
    osm_node_t* seen = find_node(osm, node);
    if (seen == nullptr) continue;
    const std::size_t first = packets.size();
    NodeUpdate update(tables, waiting.back(), *seen, packets);
    if (node.is_switch()) {
      update.add_switch(cabled_ports(node, *seen));
    } else {
      update.add_host(cabled_ports(node, *seen));
    }
    for (std::size_t i = first; i < packets.size(); ++i) packets[i].turn = i - first;
    if (packets.size() > first) served.push_back(waiting.back());
  }
  // A switch answers slowly, so keep many of them busy at once.
  std::ranges::stable_sort(packets, {}, &Packet::turn);
  return packets;
}

}  // namespace

void LaneSender::send(const Plan& plan, const LaneTables& tables) {
  osm_opensm_t& osm = daemon_.osm;
  if (osm.subn.opt.qos != 0) {
    // OpenSM has sent our tables. It folds them onto the VLs that a port operated before this
    // sweep, so some may still be wrong. And if QoS is turned off, the operator's tables must go.
    in_charge_ = true;
    known_ports_.clear();
    if (!plan.lanes.changes_tables()) return;
  } else {
    in_charge_ = in_charge_ || plan.lanes.changes_tables() || finds_leftover_tables(plan);
    if (!in_charge_) return;
    mark_unknown_tables(plan);
  }

  std::vector<NodeId> waiting;
  for (const NodeId id : plan.fabric.nodes.ids()) waiting.push_back(id);
  // The last round only looks at what is still wrong.
  for (unsigned round = 1; !waiting.empty(); ++round) {
    const bool last = round == write_rounds + limits::table_send_attempts;
    std::vector<NodeId> served;
    while (!waiting.empty()) {
      {
        const SubnetLock lock(osm);
        for (const Packet& packet : next_batch(osm, plan, tables, waiting, served)) {
          if (!last) transmit(osm, packet);
        }
      }
      if (wait_for_pending_transactions(&osm.stats) != 0) return;
    }
    if (last && !served.empty()) {
      // This makes the next sweep a heavy one, which tries again. A device that always refuses
      // must not keep the subnet in error for ever.
      if (++failed_sweeps_ <= limits::table_retry_sweeps)
        osm.subn.subnet_initialization_error = TRUE;
      daemon_.error(fmt::format(
          "{} nodes, among them \"{}\", did not take their SL2VL or arbitration tables; traffic "
          "through them is unprotected until a later sweep succeeds",
          served.size(), plan.fabric.nodes[served.front()].name));
      return;
    }

    waiting = std::move(served);
  }
  failed_sweeps_ = 0;
}

// One VL needs no tables, unless an earlier subnet manager left some that drop its traffic. Those
// would be on every switch, so it is enough to ask a few.
bool LaneSender::finds_leftover_tables(const Plan& plan) {
  osm_opensm_t& osm = daemon_.osm;
  if (probed_ && osm.subn.first_time_master_sweep == 0) return false;
  probed_ = true;
  const auto for_each_probe = [&](const auto& visit) {
    const SubnetLock lock(osm);
    for (const SwitchId id :
         IdRange<SwitchId>(0, std::min(probed_switches, plan.graph.switches.size()))) {
      const Node& node = plan.fabric.nodes[plan.graph.switches[id].node];
      osm_node_t* seen = find_node(osm, node);
      if (seen == nullptr || physp_of(*seen, {}) == nullptr || !maps_sls(*physp_of(*seen, {})))
        continue;
      std::vector<PortNumber> ports = cabled_ports(node, *seen);
      if (ports.size() < 2) continue;
      std::stable_partition(ports.begin(), ports.end(), [&](PortNumber port) {
        return plan.graph.switches[id].link_at[port] != no_link;
      });
      visit(*seen, ports[0], ports[1], node.ports[ports[1]].data_vls);
    }
  };
  for_each_probe([&](osm_node_t& node, PortNumber in, PortNumber out, unsigned /*data_vls*/) {
    const osm_physp_t& management = *physp_of(node, {});
    const osm_madw_context_t context = context_for(management, IB_MAD_ATTR_SLVL_TABLE, false);
    osm_req_get(&osm.sm, &management.dr_path, IB_MAD_ATTR_SLVL_TABLE,
                cl_hton32(std::uint32_t{raw(in)} << 8 | raw(out)), FALSE,
                ib_port_info_get_m_key(&management.port_info), 0, CL_DISP_MSGID_NONE, &context);
  });
  wait_for_pending_transactions(&osm.stats);
  bool drops = false;
  for_each_probe([&](osm_node_t& node, PortNumber in, PortNumber out, unsigned data_vls) {
    const ib_slvl_table_t* table = sl2vl_cache(physp_of(node, out), in);
    drops = drops || (table != nullptr && ib_slvl_table_get(table, 0) >= data_vls);
  });
  return drops;
}

// The cache starts as zeros, which are also a table, and it outlives the reset of a port.
void LaneSender::mark_unknown_tables(const Plan& plan) {
  osm_opensm_t& osm = daemon_.osm;
  const SubnetLock lock(osm);
  std::set<std::pair<Guid, PortNumber>> present;
  for (const Node& node : plan.fabric.nodes) {
    osm_node_t* seen = find_node(osm, node);
    if (seen == nullptr) continue;
    std::vector<PortNumber> ports = cabled_ports(node, *seen);
    if (node.is_switch() && physp_of(*seen, {}) != nullptr) ports.emplace_back();
    for (const PortNumber number : ports) {
      const osm_physp_t* port = physp_of(*seen, number);
      present.emplace(node.guid, number);
      const bool was_reset =
          number != PortNumber{0} && ib_port_info_get_port_state(&port->port_info) <= IB_LINK_INIT;
      if (!was_reset && osm.subn.need_update == 0 && known_ports_.contains({node.guid, number})) {
        continue;
      }
      mark_port_unknown(*seen, number, ports);
    }
  }
  known_ports_ = std::move(present);
}

}  // namespace osmlash
