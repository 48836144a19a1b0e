#include "plugin/routing/lane_sender.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "plugin/opensm/snapshot.h"
#include "sl2vl/writes.h"

namespace osmlash {
namespace {

// No VL 15 is among these, or with -Q OpenSM would refuse the paths through such a table.
constexpr ib_slvl_table_t unknown_sl2vl{{0xed, 0xcb, 0xa9, 0x8e, 0xe8, 0x9a, 0xbc, 0xde}};
constexpr int unknown_arbitration_byte = 0xff;
constexpr std::size_t probed_switches = 4;

constexpr std::uint32_t all_out_ports = 0x10000;
constexpr std::uint32_t all_in_ports = 0x20000;

osm_node_t* find_node(osm_opensm_t& osm, const Node& node) {
  osm_node_t* found = osm_get_node_by_guid(&osm.subn, cl_hton64(raw(node.guid)));
  return found != nullptr && (found->sw != nullptr) == node.is_switch() ? found : nullptr;
}

osm_physp_t* physp_of(osm_node_t& node, PortNumber port) {
  return raw(port) < node.physp_tbl_size ? osm_node_get_physp_ptr(&node, raw(port)) : nullptr;
}

void mark_unknown(ib_slvl_table_t* table) {
  if (table != nullptr) *table = unknown_sl2vl;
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
  std::memset(port->vl_arb, unknown_arbitration_byte, sizeof port->vl_arb);
  if (node.sw == nullptr) {
    if (maps_sls(*port)) mark_unknown(sl2vl_cache(port, {}));
    return;
  }
  if (physp_of(node, {}) == nullptr || !maps_sls(*physp_of(node, {}))) return;
  const bool enhanced = ib_switch_info_is_enhanced_port0(&node.sw->switch_info) != 0;
  for (const PortNumber other : ports) {
    if (number != PortNumber{0} || enhanced) mark_unknown(sl2vl_cache(port, other));
    if (other != PortNumber{0} || enhanced)
      mark_unknown(sl2vl_cache(physp_of(node, other), number));
  }
}

// Lists the packets that one node still needs, and marks the tables that they are for.
class NodeUpdate {
 public:
  NodeUpdate(const Plan& plan, NodeId id, osm_node_t& node)
      : plan_(plan), id_(id), node_(node), cabled_(cabled_ports(plan.fabric.nodes[id], node)) {}

  std::vector<Smp> of_host() && {
    for (const PortNumber number : cabled_) {
      osm_physp_t& port = *physp_of(node_, number);
      add_arbitration(port, port, 0);
      if (!maps_sls(port) || present({}, number) == wanted({}, number)) continue;
      packets_.emplace_back(port, IB_MAD_ATTR_SLVL_TABLE, 0, to_wire(wanted({}, number)));
    }
    return std::move(packets_);
  }

  // With -Q the tables are the operator's, who gets all that OpenSM would have sent.
  std::vector<Smp> of_switch(bool may_write_wide, bool with_qos) && {
    osm_physp_t* management = physp_of(node_, {});
    if (management == nullptr) return {};
    const ib_switch_info_t& info = node_.sw->switch_info;
    const SwitchPorts ports{cabled_, ib_switch_info_is_enhanced_port0(&info) != 0,
                            may_write_wide && ib_switch_info_get_opt_sl2vlmapping(&info) != 0,
                            with_qos};
    for (const PortNumber port : cabled_)
      add_arbitration(*physp_of(node_, port), *management, raw(port));
    if (ports.enhanced_port0) add_arbitration(*management, *management, 0);
    if (!maps_sls(*management)) return std::move(packets_);

    for (const Sl2VlWrite& write : sl2vl_writes(ports, std::bind_front(&NodeUpdate::wanted, this),
                                                std::bind_front(&NodeUpdate::present, this))) {
      const std::uint32_t modifier =
          (write.in ? std::uint32_t{raw(*write.in)} << 8 : all_in_ports) |
          (write.out ? raw(*write.out) : all_out_ports);
      packets_.emplace_back(*management, IB_MAD_ATTR_SLVL_TABLE, modifier, to_wire(write.table));
      packets_.back().is_slow = !write.in || !write.out;
    }
    return std::move(packets_);
  }

 private:
  Sl2Vl wanted(PortNumber in, PortNumber out) const { return planned_sl2vl(plan_, {id_, out}, in); }

  Sl2Vl present(PortNumber in, PortNumber out) {
    const osm_physp_t* port = physp_of(node_, out);
    const Sl2Vl table = cached_sl2vl(port, in).value_or(wanted(in, out));
    if (table != wanted(in, out)) mark_unknown(sl2vl_cache(port, in));
    return table;
  }

  void add_arbitration(osm_physp_t& port, const osm_physp_t& end_port, std::uint32_t modifier) {
    for (unsigned block = 0; block < arbitration_blocks; ++block) {
      const std::size_t bytes = entries_in_block(port, block) * sizeof(ib_vl_arb_element_t);
      if (bytes == 0) continue;
      const ib_vl_arb_table_t table = planned_arbitration(plan_, id_, port, block);
      if (std::memcmp(&table, &port.vl_arb[block], bytes) == 0) continue;
      std::memset(&port.vl_arb[block], unknown_arbitration_byte, bytes);
      packets_.emplace_back(end_port, IB_MAD_ATTR_VL_ARBITRATION, (block + 1) << 16 | modifier,
                            table);
    }
  }

  const Plan& plan_;
  NodeId id_;
  osm_node_t& node_;
  std::vector<PortNumber> cabled_;
  std::vector<Smp> packets_;
};

}  // namespace

void LaneSender::send(const Plan& plan) {
  if (osm_.subn.first_time_master_sweep != FALSE) {
    // Another subnet manager may have been at work.
    forget();
    probed_ = false;
  }
  in_charge_ = in_charge_ || plan.lanes.changes_tables() || finds_leftover_tables(plan);
  if (!in_charge_) return;
  mark_unknown_tables(plan);
  std::vector<NodeId> waiting;
  for (const NodeId id : plan.fabric.nodes.ids()) waiting.push_back(id);
  while (!waiting.empty() && osm_exit_flag == 0) serve_batch(plan, waiting);
}

// The caller holds the lock.
std::vector<Smp> LaneSender::packets_for(const Plan& plan, NodeId id) const {
  const Node& node = plan.fabric.nodes[id];
  osm_node_t* seen = find_node(osm_, node);
  if (seen == nullptr) return {};
  if (!node.is_switch()) return NodeUpdate(plan, id, *seen).of_host();
  const osm_subn_opt_t& options = osm_.subn.opt;
  return NodeUpdate(plan, id, *seen)
      .of_switch(options.use_optimized_slvl != FALSE && !single_writes_only_.contains(node.guid),
                 options.qos != FALSE);
}

// Takes nodes from `waiting`, and puts back the switches that now need single writes.
void LaneSender::serve_batch(const Plan& plan, std::vector<NodeId>& waiting) {
  std::vector<NodeId> served;
  std::vector<Smp> packets;
  {
    const SubnetLock lock(osm_);
    for (; !waiting.empty() && packets.size() < limits::max_waiting_packets; waiting.pop_back()) {
      const std::vector<Smp> needed = packets_for(plan, waiting.back());
      if (!needed.empty()) served.push_back(waiting.back());
      packets.insert(packets.end(), needed.begin(), needed.end());
    }
  }
  sender_.send(packets);
  if (osm_exit_flag != 0) return;

  std::set<Guid> refusing;
  std::set<Guid> to_retry;
  for (const Smp& packet : packets) {
    if (packet.fate == Fate::Refused) refusing.insert(packet.node);
    if (packet.is_slow && (packet.fate == Fate::Refused || packet.fate == Fate::Unanswered)) {
      to_retry.insert(packet.node);
      single_writes_only_.insert(packet.node);
    }
  }
  // The answers are in the cache, so this also finds a device that agreed but kept another table.
  const SubnetLock lock(osm_);
  for (const NodeId id : served) {
    const Node& node = plan.fabric.nodes[id];
    if (to_retry.contains(node.guid)) {
      waiting.push_back(id);
      continue;
    }
    for (const Smp& packet : packets_for(plan, id)) {
      const bool is_sl2vl = packet.attribute == IB_MAD_ATTR_SLVL_TABLE;
      missing_.add(*find_node(osm_, node), is_sl2vl ? TableKind::Sl2Vl : TableKind::Arbitration,
                   refusing.contains(node.guid));
    }
  }
}

// One VL needs no tables, unless an earlier subnet manager left some that drop its traffic. Those
// would be on every switch, so it is enough to ask a few.
bool LaneSender::finds_leftover_tables(const Plan& plan) {
  if (probed_) return false;
  std::vector<Smp> probes;
  std::vector<unsigned> data_vls;
  for (const SwitchId id :
       IdRange<SwitchId>(0, std::min(probed_switches, plan.graph.switches.size()))) {
    const SubnetLock lock(osm_);
    const Node& node = plan.fabric.nodes[plan.graph.switches[id].node];
    osm_node_t* seen = find_node(osm_, node);
    const osm_physp_t* management = seen != nullptr ? physp_of(*seen, {}) : nullptr;
    if (management == nullptr || !maps_sls(*management)) continue;
    std::vector<PortNumber> ports = cabled_ports(node, *seen);
    if (ports.size() < 2) continue;
    std::stable_partition(ports.begin(), ports.end(), [&](PortNumber port) {
      return plan.graph.switches[id].link_at[port] != no_link;
    });
    probes.emplace_back(*management, IB_MAD_ATTR_SLVL_TABLE,
                        std::uint32_t{raw(ports[0])} << 8 | raw(ports[1]));
    data_vls.push_back(node.ports[ports[1]].data_vls);
  }
  sender_.send(probes);
  probed_ = std::ranges::count(probes, Fate::Unanswered, &Smp::fate) == 0;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const unsigned vl_of_sl0 = probes[i].data[0] >> 4;
    if (probes[i].fate == Fate::Taken && vl_of_sl0 >= data_vls[i]) return true;
  }
  return false;
}

// The cache starts as zeros, which are also a table, and it outlives the reset of a port.
void LaneSender::mark_unknown_tables(const Plan& plan) {
  const SubnetLock lock(osm_);
  std::set<std::pair<Guid, PortNumber>> present;
  for (const Node& node : plan.fabric.nodes) {
    osm_node_t* seen = find_node(osm_, node);
    if (seen == nullptr) continue;
    std::vector<PortNumber> ports = cabled_ports(node, *seen);
    if (node.is_switch() && physp_of(*seen, {}) != nullptr) ports.emplace_back();
    for (const PortNumber number : ports) {
      const osm_physp_t* port = physp_of(*seen, number);
      present.emplace(node.guid, number);
      const bool was_reset =
          number != PortNumber{0} && ib_port_info_get_port_state(&port->port_info) <= IB_LINK_INIT;
      if (was_reset || !known_ports_.contains({node.guid, number}))
        mark_port_unknown(*seen, number, ports);
    }
  }
  known_ports_ = std::move(present);
}

}  // namespace osmlash
