#include "plugin/routing/schedule_sender.h"

#include <algorithm>
#include <utility>

#include "plugin/routing/publish.h"

namespace osmlash {
namespace {

// Null if OpenSM has no room for that entry.
std::uint8_t* wanted_entry(osm_switch_t* sw, Lid lid) {
  return sw != nullptr && raw(lid) < sw->lft_size ? &sw->new_lft[raw(lid)] : nullptr;
}

}  // namespace

void ScheduleSender::prepare(const Plan& plan, UpdateSchedule schedule,
                             const ForwardingTables* held) {
  publish_forwarding(osm_.subn, plan.graph,
                     schedule.batches.empty() ? plan.tables.forwarding : *held,
                     thread_count(plan.request));
  schedule_ = std::move(schedule);
}

bool ScheduleSender::carry_out(const Plan& plan, const std::function<void()>& send_lanes) {
  const Transition transition = schedule_.transition;
  if (!transition.lanes_last) send_lanes();
  if (transition.prunes_multicast && !renew_multicast()) return false;
  for (std::size_t i = 0; i < schedule_.batches.size(); ++i) {
    if (!(i == 0 ? send_first_batch(plan) : send(plan, schedule_.batches[i]))) return false;
  }
  if (transition.lanes_last) send_lanes();
  {
    const SubnetLock lock(osm_);
    schedule_ = {};
  }
  if (transition.prunes_multicast) renew_multicast();
  return true;
}

// No live route may move onto a cable before that is active, and OpenSM would activate it only at
// the end of the sweep. The entries that were blank go before, for the hosts that come up with it.
bool ScheduleSender::send_first_batch(const Plan& plan) {
  const Batch& batch = schedule_.batches.front();
  if (idle_ports_needed(plan).empty()) return send(plan, batch);
  Batch blank;
  Batch live;
  {
    const SubnetLock lock(osm_);
    const auto switches = find_switches(osm_.subn, plan.graph);
    for (const EntryWrite& write : batch) {
      const std::uint8_t* entry = wanted_entry(switches[write.at], write.lid);
      (entry != nullptr && *entry == OSM_NO_PATH ? blank : live).push_back(write);
    }
  }
  if (!send(plan, blank)) return false;
  for (const auto state : {IB_LINK_NO_CHANGE, IB_LINK_ARMED, IB_LINK_ACTIVE}) {
    osm_link_mgr_process(&osm_.sm, static_cast<std::uint8_t>(state));
    if (wait_for_pending_transactions(&osm_.stats) != 0) return false;
  }
  const auto stuck = idle_ports_needed(plan);
  // Those that the last routing could not avoid are the only way, so nothing is gained by waiting.
  if (std::ranges::includes(stuck_, stuck)) return send(plan, live);
  stuck_.insert(stuck.begin(), stuck.end());
  osm_.subn.subnet_initialization_error = TRUE;
  return false;
}

std::set<std::pair<Guid, PortNumber>> ScheduleSender::idle_ports_needed(const Plan& plan) const {
  const SwitchGraph& graph = plan.graph;
  IdVector<LinkId, std::uint8_t> is_needed(graph.links.size());
  for (const Batch& batch : schedule_.batches) {
    for (const EntryWrite& write : batch) {
      if (const LinkId link = graph.link_at(write.at, write.port); link != no_link)
        is_needed[link] = 1;
    }
  }
  const SubnetLock lock(osm_);
  const auto switches = find_switches(osm_.subn, graph);
  std::set<std::pair<Guid, PortNumber>> idle;
  for (const LinkId id : graph.links.ids()) {
    const Link& link = graph.links[id];
    const osm_switch_t* sw = switches[link.from];
    if ((is_needed[id] != 0 || is_needed[link.reverse] != 0) && sw != nullptr &&
        !is_active(*sw, link.from_port)) {
      idle.emplace(graph.switches[link.from].guid, link.from_port);
    }
  }
  return idle;
}

std::vector<PortRef> ScheduleSender::stuck_cables(const RoutedFabric& seen) {
  std::vector<PortRef> ends;
  std::erase_if(stuck_, [&](const auto& end) {
    const SwitchId id = seen.graph.find(end.first);
    if (id == no_switch || seen.graph.link_at(id, end.second) == no_link ||
        is_active(*osm_get_switch_by_guid(&osm_.subn, cl_hton64(raw(end.first))), end.second)) {
      return true;
    }
    ends.push_back({seen.graph.switches[id].node, end.second});
    return false;
  });
  return ends;
}

bool ScheduleSender::has_freed_cable() const {
  const SubnetLock lock(osm_);
  return std::ranges::any_of(stuck_, [&](const auto& end) {
    const osm_switch_t* sw = osm_get_switch_by_guid(&osm_.subn, cl_hton64(raw(end.first)));
    return sw != nullptr && is_active(*sw, end.second);
  });
}

bool ScheduleSender::send(const Plan& plan, std::span<const EntryWrite> writes) {
  using Block = std::array<std::uint8_t, IB_SMP_DATA_SIZE>;
  std::vector<Smp> packets;
  std::vector<Block> wanted;
  {
    const SubnetLock lock(osm_);
    const auto switches = find_switches(osm_.subn, plan.graph);
    // The writes come in the order of their LIDs, so those of one block are together.
    IdVector<SwitchId, std::uint32_t> last_block(switches.size(), UINT32_MAX);
    std::vector<std::pair<osm_switch_t*, std::uint32_t>> blocks;
    for (const EntryWrite& write : writes) {
      std::uint8_t* entry = wanted_entry(switches[write.at], write.lid);
      if (entry == nullptr) return false;
      *entry = raw(write.port);
      const std::uint32_t block = raw(write.lid) / IB_SMP_DATA_SIZE;
      if (std::exchange(last_block[write.at], block) != block)
        blocks.emplace_back(switches[write.at], block);
    }
    for (const auto& [sw, block] : blocks) {
      const osm_physp_t* management = osm_node_get_physp_ptr(sw->p_node, 0);
      if (management == nullptr) return false;
      std::copy_n(&sw->new_lft[std::size_t{block} * IB_SMP_DATA_SIZE], IB_SMP_DATA_SIZE,
                  wanted.emplace_back().begin());
      packets.emplace_back(*management, IB_MAD_ATTR_LIN_FWD_TBL, block, wanted.back());
    }
  }
  sender_.send(packets);
  // A switch may answer a blank entry with any port that it does not have.
  const auto agrees = [](std::uint8_t sent, std::uint8_t answered) {
    return sent == answered || sent == OSM_NO_PATH;
  };
  return std::ranges::equal(packets, wanted, [&](const Smp& packet, const Block& block) {
    return packet.fate == Fate::Taken && std::ranges::equal(block, packet.data, agrees);
  });
}

bool ScheduleSender::renew_multicast() {
  if (osm_.subn.opt.disable_multicast != FALSE) return true;
  boolean_t& in_error = osm_.subn.subnet_initialization_error;
  const boolean_t before = std::exchange(in_error, FALSE);
  const bool sent = osm_mcast_mgr_process(&osm_.sm, TRUE) == 0;
  const bool answered =
      wait_for_pending_transactions(&osm_.stats) == 0 && sent && in_error == FALSE;
  if (before != FALSE || !answered) in_error = TRUE;
  return answered;
}

}  // namespace osmlash
