#include "controller/device_record.h"

#include <algorithm>

#include "base/limits.h"
#include "controller/wire.h"
#include "engine/update.h"
#include "fabric/switch_tables.h"

namespace osmlash {
namespace {

constexpr std::size_t probed_switches = 4;

// Whether packets can pass this SL2VL table of a switch.
bool is_met(const DeviceFacts& facts, PortNumber in, PortNumber out) {
  return in != out && facts.ports[out].passes_data &&
         (in == PortNumber{0} || facts.ports[in].passes_data);
}

void forget_port(DeviceTables& device, PortNumber port) {
  for (std::size_t in = 0; in < device.sl2vl.size(); ++in) {
    device.sl2vl[in][raw(port)] = unknown_sl2vl();
    if (in == raw(port)) std::ranges::fill(device.sl2vl[in], unknown_sl2vl());
  }
  for (unsigned block = 1; block <= arbitration_blocks; ++block)
    device.arbitration.erase(block << 16 | raw(port));
}

// A switch may answer a blank entry with any port that it does not have.
bool absorb_forwarding(DeviceTables& device, const Packet& packet) {
  if (packet.modifier >= device.is_known.size()) return false;
  if (packet.fate == Fate::Unanswered) device.is_known[packet.modifier] = false;
  if (packet.fate != Fate::Taken) return false;
  Block entries = packet.answer;
  for (std::size_t i = 0; packet.written && i < block_size; ++i)
    entries[i] = (*packet.written)[i] == raw(no_port) ? raw(no_port) : entries[i];
  std::ranges::copy(entries, &device.entries[packet.modifier * block_size]);
  device.is_known[packet.modifier] = true;
  return entries == packet.written.value_or(entries);
}

bool absorb_sl2vl(DeviceTables& device, const DeviceFacts& facts, const Packet& packet) {
  if (packet.fate != Fate::Taken && packet.fate != Fate::Unanswered) return false;
  const std::size_t ports = facts.ports.size();
  const bool is_host = packet.end_port != PortNumber{0};
  if (device.sl2vl.empty())
    device.sl2vl.assign(is_host ? 1 : ports, std::vector(ports, unknown_sl2vl()));
  const Sl2Vl table = packet.fate == Fate::Taken ? sl2vl_in(packet.answer) : unknown_sl2vl();
  const auto covered = [&](std::uint32_t all, std::size_t port) {
    const bool is_all = (packet.modifier & all) != 0;
    return is_all ? std::pair<std::size_t, std::size_t>(facts.enhanced_port0 ? 0 : 1, ports)
                  : std::pair(port, port + 1);
  };
  const auto [first_in, last_in] = covered(all_in_ports, packet.modifier >> 8 & 0xff);
  const auto [first, last] =
      covered(all_out_ports, is_host ? raw(packet.end_port) : packet.modifier & 0xff);
  for (std::size_t in = first_in; in < last_in; ++in)
    std::fill_n(&device.sl2vl[in][first], last - first, table);
  return packet.fate == Fate::Taken && table == sl2vl_in(packet.written.value_or(packet.answer));
}

bool absorb_arbitration(DeviceTables& device, const DeviceFacts& facts, const Packet& packet) {
  const std::uint32_t key = packet.modifier | raw(packet.end_port);
  const std::size_t bytes =
      2 *
      arbitration_entries(facts.ports[static_cast<PortNumber>(key & 0xff)].arbitration, key >> 16);
  if (packet.fate == Fate::Unanswered) device.arbitration.erase(key);
  if (packet.fate != Fate::Taken) return false;
  Block& table = device.arbitration[key] = {};
  std::copy_n(packet.answer.begin(), bytes, table.begin());
  return table == packet.written;
}

// A switch may refuse to show a block that it does not have.
bool absorb_multicast(DeviceTables& device, const Packet& packet) {
  if (packet.fate != Fate::Taken) return !packet.written && packet.fate == Fate::Refused;
  const bool is_foreign = !packet.written || device.foreign_multicast.contains(packet.modifier);
  if (is_foreign) device.foreign_multicast[packet.modifier] = packet.answer;
  if (packet.answer == Block{}) device.foreign_multicast.erase(packet.modifier);
  return true;
}

// Each group of another master that uses a cable outside the first tree.
void add_foreign_groups(const SwitchGraph& graph, SwitchId sw, const DeviceTables& device,
                        std::map<Lid, MulticastTree>& groups) {
  for (const auto& [modifier, block] : device.foreign_multicast) {
    for_each_member(modifier, block, [&](Lid mlid, PortNumber port) {
      if (raw(port) >= graph.switches[sw].link_at.size()) return;
      MulticastTree& group =
          groups.try_emplace(mlid, MulticastTree{mlid, 0xffff, {}}).first->second;
      group.ports.resize(graph.switches.size());
      group.ports[sw].push_back(port);
    });
  }
}

bool keeps_to(const SwitchGraph& graph, const MulticastTree& group, const MulticastTree& tree) {
  return std::ranges::all_of(graph.links, [&](const Link& link) {
    return std::ranges::count(group.ports[link.from], link.from_port) <=
           std::ranges::count(tree.ports[link.from], link.from_port);
  });
}

}  // namespace

Sl2Vl unknown_sl2vl() {
  static const Sl2Vl table = sl2vl_in({0xed, 0xcb, 0xa9, 0x8e, 0xe8, 0x9a, 0xbc, 0xde});
  return table;
}

Sl2Vl planned_sl2vl(const Sl2VlTables& tables, const SwitchGraph& graph, PortRef out,
                    PortNumber in) {
  const SwitchId sw = graph.switch_of[out.node];
  if (sw != no_switch)
    return tables.switches.empty() ? Sl2Vl{} : tables.switches[sw].at(in, out.port);
  const auto host = tables.hosts.find(out);
  return host == tables.hosts.end() ? Sl2Vl{} : host->second;
}

std::vector<PortNumber> ports_with_tables(const Node& node) {
  std::vector<PortNumber> ports;
  for (const PortNumber port : node.ports.ids()) {
    if (node.ports[port].peer || (node.is_switch() && port == PortNumber{0})) ports.push_back(port);
  }
  return ports;
}

void DeviceRecord::follow(const Subnet& subnet) {
  std::unordered_map<Guid, DeviceTables> kept;
  for (const NodeId id : subnet.devices.ids()) {
    const Node& node = subnet.seen.fabric.nodes[id];
    if (!node.is_switch() && !manages_lanes()) continue;
    const DeviceFacts& facts = subnet.devices[id];
    DeviceTables& device = kept[node.guid];
    const auto old = devices_.find(node.guid);
    const bool is_live = subnet.carries_traffic(id);
    if (old != devices_.end() && is_live) device = std::move(old->second);
    if (!device.sl2vl.empty() && device.sl2vl.front().size() != node.ports.size()) device = {};
    device.multicast_is_known = device.multicast_is_known || !is_live;
    device.entries.resize(facts.blocks * block_size, raw(no_port));
    device.is_known.resize(facts.blocks);
    for (const PortNumber port : IdRange<PortNumber>(1, manages_lanes() ? node.ports.size() : 1)) {
      if (!facts.ports[port].passes_data) forget_port(device, port);
    }
  }
  devices_ = std::move(kept);
}

std::vector<const Packet*> DeviceRecord::absorb(const Subnet& subnet,
                                                std::span<const Packet> packets) {
  if (lanes_ == Lanes::Unprobed) judge_probes(subnet, packets);
  std::vector<const Packet*> failed;
  for (const Packet& packet : packets) {
    DeviceTables& device = devices_[subnet.seen.fabric.nodes[packet.node].guid];
    const DeviceFacts& facts = subnet.devices[packet.node];
    const bool worked = packet.table == Table::Forwarding ? absorb_forwarding(device, packet)
                        : packet.table == Table::Sl2Vl    ? absorb_sl2vl(device, facts, packet)
                        : packet.table == Table::Multicast
                            ? absorb_multicast(device, packet)
                            : absorb_arbitration(device, facts, packet);
    if (packet.table == Table::Multicast && !packet.written) device.multicast_is_known = true;
    if (!worked) failed.push_back(&packet);
  }
  for (const Packet* packet : failed) {
    if (packet->table == Table::Multicast && !packet->written)
      devices_[subnet.seen.fabric.nodes[packet->node].guid].multicast_is_known = false;
  }
  return failed;
}

void DeviceRecord::judge_probes(const Subnet& subnet, std::span<const Packet> packets) {
  for (std::size_t i = 0; i + 1 < packets.size(); i += 2) {
    const Packet& entry = packets[i];
    const Packet& onward = packets[i + 1];
    if (entry.table != Table::Sl2Vl || entry.written || entry.fate != Fate::Taken ||
        onward.fate != Fate::Taken) {
      continue;
    }
    const Sl2Vl table = sl2vl_in(onward.answer);
    const Port& out =
        subnet.seen.fabric.port({entry.node, static_cast<PortNumber>(entry.modifier & 0xff)});
    const bool is_layered = table != sl2vl_in(entry.answer) && subnet.carries_traffic(entry.node);
    const bool drops =
        std::max(raw(table[Sl{0}]), raw(sl2vl_in(entry.answer)[Sl{0}])) >= out.data_vls;
    lanes_ = std::max(lanes_, is_layered ? Lanes::Layered
                              : drops    ? Lanes::Managed
                                         : Lanes::Untouched);
  }
}

void DeviceRecord::manage_lanes_for(const PlannedTables& plan) {
  if (!plan.lanes.changes_tables()) return;
  lanes_ = std::max(lanes_, plan.vl_count > 1 ? Lanes::Layered : Lanes::Managed);
}

void DeviceRecord::note_trees(const RoutedFabric& routed, std::vector<MulticastTree> trees) {
  RoutedFabric noted = routed.without_tables();
  noted.tables.multicast = std::move(trees);
  trees_ = std::make_shared<const RoutedFabric>(std::move(noted));
}

std::vector<Packet> DeviceRecord::reads_of(const Subnet& subnet, NodeId id) const {
  const Node& node = subnet.seen.fabric.nodes[id];
  if (!node.is_switch() || !subnet.carries_traffic(id)) return {};
  const DeviceFacts& facts = subnet.devices[id];
  const DeviceTables& device = of(node);
  std::vector<Packet> reads;
  for (std::uint32_t block = 0; block < std::min(facts.blocks, facts.blocks_in_use); ++block) {
    if (!device.is_known[block]) reads.push_back({id, {}, Table::Forwarding, block});
  }
  for (std::uint32_t block = 0; !device.multicast_is_known && block < facts.multicast_blocks;
       ++block) {
    for (std::uint32_t position = 0; position * 16 < node.ports.size(); ++position)
      reads.push_back({id, {}, Table::Multicast, position << 28 | block});
  }
  if (lanes_ != Lanes::Layered || !facts.ports.front().maps_sls) return reads;
  const std::vector<PortNumber> ports = ports_with_tables(node);
  for (const PortNumber in : ports) {
    for (const PortNumber out : std::span(ports).subspan(1)) {
      if (is_met(facts, in, out) && device.sl2vl_at(in, out) == unknown_sl2vl())
        reads.push_back({id, {}, Table::Sl2Vl, std::uint32_t{raw(in)} << 8 | raw(out)});
    }
  }
  return reads;
}

std::vector<Packet> DeviceRecord::probes(const Subnet& subnet) const {
  std::vector<Packet> reads;
  const SwitchGraph& graph = subnet.seen.graph;
  for (const Switch& sw : graph.switches) {
    if (lanes_ != Lanes::Unprobed || reads.size() == 2 * probed_switches) break;
    std::vector<PortNumber> ports = ports_with_tables(subnet.seen.fabric.nodes[sw.node]);
    std::stable_partition(ports.begin(), ports.end(),
                          [&](PortNumber port) { return sw.link_at[port] != no_link; });
    std::erase(ports, PortNumber{0});
    if (ports.size() < 2 || !subnet.devices[sw.node].ports.front().maps_sls) continue;
    for (const PortNumber in : {PortNumber{0}, ports[1]})
      reads.push_back({sw.node, {}, Table::Sl2Vl, std::uint32_t{raw(in)} << 8 | raw(ports[0])});
  }
  return reads;
}

const DeviceTables& DeviceRecord::of(const Node& node) const {
  static const DeviceTables unknown;
  const auto found = devices_.find(node.guid);
  return found == devices_.end() ? unknown : found->second;
}

std::optional<ForwardingTables> DeviceRecord::forwarding(const Subnet& subnet) const {
  const SwitchGraph& graph = subnet.seen.graph;
  std::vector<std::span<const std::uint8_t>> rows;
  for (const Switch& sw : graph.switches) {
    rows.emplace_back();
    if (subnet.carries_traffic(sw.node))
      rows.back() = of(subnet.seen.fabric.nodes[sw.node]).entries;
  }
  if (std::ranges::all_of(rows, [](auto row) { return row.empty(); })) return std::nullopt;
  ForwardingTables tables = from_switch_tables(graph, rows);
  for (const Lid lid : unused_lids(graph, graph.lid_limit))
    std::ranges::fill(tables.toward(lid), no_port);
  return tables;
}

std::vector<MulticastTree> DeviceRecord::trees(const SwitchGraph& graph) const {
  return trees_ ? carry_over(trees_->graph, trees_->tables.multicast, graph)
                : std::vector<MulticastTree>{};
}

// Empty if one that traffic meets is unknown.
std::optional<SwitchSl2Vl> DeviceRecord::sl2vl_of(const Subnet& subnet, NodeId id,
                                                  const PlannedTables& plan) const {
  const Node& node = subnet.seen.fabric.nodes[id];
  const DeviceTables& device = of(node);
  const auto& facts = subnet.devices[id].ports;
  const Sl2VlTables& wanted = plan.tables.sl2vl;
  SwitchSl2Vl tables = wanted.switches.empty()
                           ? SwitchSl2Vl{IdVector<PortNumber, std::uint8_t>(facts.size()),
                                         {IdVector<PortNumber, Sl2Vl>(facts.size())}}
                           : wanted.switches[plan.graph.switch_of[id]];
  if (!facts.front().maps_sls) return tables;
  const std::vector<PortNumber> ports = ports_with_tables(node);
  for (const PortNumber in : ports) {
    IdVector<PortNumber, Sl2Vl> row = tables.rows[tables.row_of[in]];
    for (const PortNumber out : std::span(ports).subspan(1)) {
      if (in != out) row[out] = device.sl2vl_at(in, out);
      if (row[out] == unknown_sl2vl() && is_met(subnet.devices[id], in, out)) return std::nullopt;
    }
    if (row == tables.rows[tables.row_of[in]]) continue;
    const auto same = std::ranges::find(tables.rows, row);
    tables.row_of[in] = static_cast<std::uint8_t>(same - tables.rows.begin());
    if (same == tables.rows.end()) tables.rows.push_back(std::move(row));
  }
  return tables;
}

TablesInForce DeviceRecord::in_force(const Subnet& subnet, ForwardingTables forwarding,
                                     const PlannedTables& plan) const {
  const SwitchGraph& graph = plan.graph;
  TablesInForce known{{std::move(forwarding), {}, {}, trees(graph)}};
  std::map<Lid, MulticastTree> foreign;
  for (const SwitchId sw : graph.switches.ids()) {
    const NodeId id = graph.switches[sw].node;
    const DeviceTables& device = of(plan.fabric.nodes[id]);
    const auto in_use = std::min(subnet.devices[id].blocks, subnet.devices[id].blocks_in_use);
    if (subnet.carries_traffic(id) &&
        std::count(device.is_known.begin(), device.is_known.begin() + in_use, false) > 0)
      known.unknown_forwarding.push_back(sw);
    add_foreign_groups(graph, sw, device, foreign);
    if (!manages_lanes()) continue;
    const std::optional<SwitchSl2Vl> tables = sl2vl_of(subnet, id, plan);
    const std::size_t ports = graph.switches[sw].link_at.size();
    known.tables.sl2vl.switches.push_back(tables.value_or(SwitchSl2Vl{
        IdVector<PortNumber, std::uint8_t>(ports), {IdVector<PortNumber, Sl2Vl>(ports)}}));
    if (!tables) known.unknown_sl2vl.push_back(sw);
  }
  if (manages_lanes()) known.tables.sl2vl.hosts = plan.tables.sl2vl.hosts;  // they are in no loop
  std::vector<MulticastTree>& multicast = known.tables.multicast;
  const bool has_trees = !multicast.empty();
  for (auto& [mlid, group] : foreign) {
    if (!has_trees || !keeps_to(graph, group, multicast.front()))
      multicast.push_back(std::move(group));
  }
  for (const LinkId link : graph.links.ids()) {
    if (!subnet.is_active(graph.links[link])) known.inactive.push_back(link);
  }
  return known;
}

}  // namespace osmlash
