#include "plugin/routing/fabric_work.h"

#include <cstring>
#include <utility>

#include "plugin/routing/publish.h"
#include "plugin/routing/subnet_reader.h"

namespace osmlash {
namespace {

void activate_ports(osm_opensm_t& osm) {
  for (const auto state : {IB_LINK_NO_CHANGE, IB_LINK_ARMED, IB_LINK_ACTIVE}) {
    osm_link_mgr_process(&osm.sm, static_cast<std::uint8_t>(state));
    if (wait_for_pending_transactions(&osm.stats) != 0) return;
  }
}

// OpenSM writes every block that a switch has in use. Gives those as packets, with their fates.
std::vector<Packet> rebuild_multicast(osm_opensm_t& osm, SmpSender& sender,
                                      const SwitchGraph& graph) {
  std::vector<Packet> packets;
  if (osm.subn.opt.disable_multicast != FALSE) return packets;
  osm_mcast_mgr_process(&osm.sm, TRUE);
  wait_for_pending_transactions(&osm.stats);
  const SmpSender::Overheard answers = sender.take_multicast_answers();
  const SubnetLock lock(osm);
  const auto switches = find_switches(osm.subn, graph);
  for (const SwitchId id : switches.ids()) {
    if (switches[id] == nullptr) continue;
    const osm_mcast_tbl_t& table = switches[id]->mcast_tbl;
    for (int block = 0; block <= table.max_block_in_use; ++block) {
      for (std::uint32_t position = 0; position <= table.max_position; ++position) {
        const std::uint32_t modifier = position << 28 | static_cast<std::uint32_t>(block);
        const auto answer = answers.find({graph.switches[id].guid, modifier});
        packets.push_back({graph.switches[id].node,
                           {},
                           Table::Multicast,
                           modifier,
                           Block{},
                           answer == answers.end() ? Fate::Unanswered : answer->second});
      }
    }
  }
  return packets;
}

}  // namespace

Acknowledgement do_work(osm_opensm_t& osm, SmpSender& sender, const RoutedFabric& seen,
                        Actions actions) {
  Acknowledgement done{std::move(actions.packets)};
  // Joins have had OpenSM write over some of another master's groups.
  for (const auto& [block, fate] : sender.take_multicast_answers()) {
    const SwitchId sw = seen.graph.find(block.first);
    if (sw != no_switch && fate == Fate::Taken && actions.work == Actions::Work::None)
      done.packets.push_back(
          {seen.graph.switches[sw].node, {}, Table::Multicast, block.second, Block{}, fate});
  }
  if (actions.work == Actions::Work::Send) sender.send(seen.fabric, done.packets);
  if (actions.work == Actions::Work::RebuildMulticast)
    done.packets = rebuild_multicast(osm, sender, seen.graph);
  if (actions.work == Actions::Work::ActivatePorts) {
    activate_ports(osm);
    done.is_active = read_port_states(osm, sender, seen);
  }
  done.now = wall_time();
  return done;
}

IsActive read_port_states(osm_opensm_t& osm, SmpSender& sender, const RoutedFabric& seen) {
  auto active = std::make_shared<std::vector<Place>>();
  std::vector<Packet> reads;
  {
    const SubnetLock lock(osm);
    for (const osm_switch_t* sw : find_switches(osm.subn, seen.graph)) {
      for (std::uint8_t port = 1; sw != nullptr && port < sw->num_ports; ++port) {
        const osm_physp_t* physp = osm_node_get_physp_ptr(sw->p_node, port);
        const Guid guid{cl_ntoh64(sw->p_node->node_info.node_guid)};
        const int state = physp != nullptr ? osm_physp_get_port_state(physp) : IB_LINK_DOWN;
        if (state == IB_LINK_ACTIVE) active->push_back({guid, PortNumber{port}});
        if (state == IB_LINK_ARMED)
          reads.push_back(
              {seen.graph.switches[seen.graph.find(guid)].node, {}, Table::PortInfo, port});
      }
    }
  }
  sender.send(seen.fabric, reads);
  const SubnetLock lock(osm);
  for (const Packet& read : reads) {
    ib_port_info_t info;
    std::memcpy(&info, read.answer.data(), sizeof info);
    const Place place{seen.fabric.nodes[read.node].guid, static_cast<PortNumber>(read.modifier)};
    osm_physp_t* physp = physp_at(osm.subn, place);
    if (read.fate != Fate::Taken || physp == nullptr ||
        ib_port_info_get_port_state(&info) != IB_LINK_ACTIVE)
      continue;
    ib_port_info_set_port_state(&physp->port_info, IB_LINK_ACTIVE);
    active->push_back(place);
  }
  std::sort(active->begin(), active->end());
  return
      [active](Place place) { return std::binary_search(active->begin(), active->end(), place); };
}

WallTime wall_time() {
  return std::chrono::floor<WallTime::duration>(std::chrono::system_clock::now());
}

}  // namespace osmlash
