#include "plugin/routing/held_tables.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "fabric/switch_tables.h"
#include "plugin/routing/publish.h"

namespace osmlash {
namespace {

bool carries_traffic(const osm_switch_t& sw) {
  for (const PortNumber port : IdRange<PortNumber>(1, sw.num_ports)) {
    if (is_active(sw, port)) return true;
  }
  return false;
}

void drop_idle_entries(const SwitchGraph& graph, const IdVector<SwitchId, osm_switch_t*>& switches,
                       ForwardingTables& tables) {
  std::vector<bool> in_use(graph.lid_limit);
  for (const Endpoint& end : graph.endpoints) {
    for (const Lid lid : end.lids()) in_use[raw(lid)] = true;
  }
  for (const Lid lid : IdRange<Lid>(0, graph.lid_limit)) {
    if (!in_use[raw(lid)]) std::ranges::fill(tables.toward(lid), no_port);
  }
  for (const Link& link : graph.links) {
    if (is_active(*switches[link.from], link.from_port) || !carries_traffic(*switches[link.from]))
      continue;
    for (const Lid lid : IdRange<Lid>(0, graph.lid_limit)) {
      if (tables.at(link.from, lid) == link.from_port) tables.at(link.from, lid) = no_port;
    }
  }
}

}  // namespace

bool is_active(const osm_switch_t& sw, PortNumber port) {
  const osm_physp_t* physp = osm_node_get_physp_ptr(sw.p_node, raw(port));
  return physp != nullptr && osm_physp_get_port_state(physp) == IB_LINK_ACTIVE;
}

void HeldTables::read_unknown() {
  for (const auto& [guid, table] : read_) doubted_.insert(guid);
  forget_answers();
  std::vector<Guid> unknown;
  {
    const SubnetLock lock(osm_);
    for (const osm_switch_t* sw : items_of<osm_switch_t>(osm_.subn.sw_guid_tbl)) {
      if (sw->p_node->discovery_count == 0 || !carries_traffic(*sw)) continue;
      const Guid guid{cl_ntoh64(sw->p_node->node_info.node_guid)};
      const bool is_foreign = sw->new_lft == nullptr || osm_.subn.first_time_master_sweep != FALSE;
      if (is_foreign) unreadable_.insert(guid);
      if (is_foreign || doubted_.contains(guid)) unknown.push_back(guid);
    }
  }
  doubted_.clear();
  std::vector<Smp> packets;
  for (const Guid guid : unknown) {
    if (packets.size() >= limits::max_waiting_packets) read(packets);
    const SubnetLock lock(osm_);
    const osm_switch_t* sw = osm_get_switch_by_guid(&osm_.subn, cl_hton64(raw(guid)));
    const osm_physp_t* management = sw != nullptr ? osm_node_get_physp_ptr(sw->p_node, 0) : nullptr;
    if (management == nullptr) continue;
    const std::size_t size =
        std::min<std::size_t>({cl_ntoh16(sw->switch_info.lin_top) + std::size_t{1},
                               cl_ntoh16(sw->switch_info.lin_cap), limits::max_unicast_lid + 1});
    read_[guid].resize(size);
    for (std::uint32_t block = 0; block * IB_SMP_DATA_SIZE < size; ++block) {
      packets.emplace_back(*management, IB_MAD_ATTR_LIN_FWD_TBL, block);
    }
  }
  read(packets);
  std::erase_if(unreadable_, [&](Guid guid) { return read_.contains(guid); });
}

void HeldTables::read(std::vector<Smp>& packets) {
  sender_.send(packets);
  for (const Smp& packet : packets) {
    if (packet.fate != Fate::Taken) read_.erase(packet.node);
    const auto table = read_.find(packet.node);
    if (table == read_.end()) continue;
    const auto rest =
        std::span(table->second).subspan(std::size_t{packet.modifier} * IB_SMP_DATA_SIZE);
    std::copy_n(packet.data.begin(), std::min(rest.size(), packet.data.size()), rest.begin());
  }
  packets.clear();
}

HeldTables::Entries HeldTables::entries(const SwitchGraph& graph) const {
  const auto switches = find_switches(osm_.subn, graph);
  Entries held;
  std::vector<std::span<const std::uint8_t>> rows(switches.size());
  for (const SwitchId id : switches.ids()) {
    const osm_switch_t& sw = *switches[id];
    if (!carries_traffic(sw)) continue;
    const auto answer = read_.find(graph.switches[id].guid);
    rows[raw(id)] = answer != read_.end() ? std::span<const std::uint8_t>(answer->second)
                                          : std::span<const std::uint8_t>(sw.lft, sw.lft_size);
    held.all_read = held.all_read && !unreadable_.contains(graph.switches[id].guid);
  }
  if (std::ranges::all_of(rows, [](auto row) { return row.empty(); })) return held;
  held.forwarding = from_switch_tables(graph, rows);
  drop_idle_entries(graph, switches, *held.forwarding);
  return held;
}

}  // namespace osmlash
