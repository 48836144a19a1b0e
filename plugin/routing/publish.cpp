#include "plugin/routing/publish.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <set>
#include <stdexcept>

#include "base/parallel.h"

namespace osmlash {
namespace {

std::uint8_t hop_count(unsigned hops) {
  return static_cast<std::uint8_t>(std::min<unsigned>(hops, OSM_NO_PATH - 1));
}

// OpenSM wants each row allocated by itself, and glibc enlarges a thread's heap by a system call
// for each page. After one large block, the small ones find room.
void make_room_on_heap(std::size_t bytes) {
  constexpr std::size_t below_mmap_threshold = 120 << 10;
  void* const volatile block = std::malloc(std::min(bytes, below_mmap_threshold));
  std::free(block);
}

struct Membership {
  std::vector<Guid> ports;  // sorted
  std::set<const MulticastTree*> trees;
};

Membership membership_of(const osm_mgrp_box_t& groups, std::span<const MulticastTree> trees) {
  Membership membership;
  const cl_qlist_t& list = groups.mgrp_list;
  for (auto* item = cl_qlist_head(&list); item != cl_qlist_end(&list); item = cl_qlist_next(item)) {
    const osm_mgrp_t* group = PARENT_STRUCT(item, osm_mgrp_t, list_item);
    std::uint8_t sl = 0;
    ib_member_get_sl_flow_hop(group->mcmember_rec.sl_flow_hop, &sl, nullptr, nullptr);
    for (const auto* member : items_of<osm_mcm_port_t>(group->mcm_port_tbl)) {
      membership.ports.push_back(Guid{cl_ntoh64(member->port->guid)});
    }
    const auto tree = std::ranges::find_if(
        trees, [&](const MulticastTree& one) { return (one.sls >> sl & 1) != 0; });
    if (tree != trees.end() && cl_qmap_count(&group->mcm_port_tbl) > 0)
      membership.trees.insert(&*tree);
  }
  std::ranges::sort(membership.ports);
  return membership;
}

}  // namespace

IdVector<SwitchId, osm_switch_t*> find_switches(osm_subn_t& subnet, const SwitchGraph& graph) {
  IdVector<SwitchId, osm_switch_t*> found;
  for (const Switch& sw : graph.switches) {
    found.push_back(osm_get_switch_by_guid(&subnet, cl_hton64(raw(sw.guid))));
  }
  return found;
}

void publish_hops(osm_subn_t& subnet, const SwitchGraph& graph, unsigned threads) {
  const Network network(graph, threads);
  const auto switches = find_switches(subnet, graph);
  std::vector<Endpoint> targets;
  std::ranges::remove_copy_if(graph.endpoints, std::back_inserter(targets), &Endpoint::is_adapter);
  share_tasks(switches.size(), network.threads_for(4 * targets.size()),
              [&](std::size_t, std::size_t task) {
                const auto id = static_cast<SwitchId>(task);
                osm_switch_t* sw = switches[id];
                if (sw == nullptr || sw->num_ports < graph.switches[id].link_at.size()) return;
                make_room_on_heap(targets.size() * (sw->num_ports + 2 * sizeof(void*)));
                const auto own = network.distances.from(id);
                // Distances are the same both ways, so each neighbour's row has its hops to every
                // target.
                std::vector<std::pair<const std::uint16_t*, std::uint8_t>> neighbours;
                for (const LinkId link : graph.links_from(id)) {
                  neighbours.emplace_back(network.distances.from(graph.links[link].to).data(),
                                          raw(graph.links[link].from_port));
                }
                for (const Endpoint& target : targets) {
                  const std::size_t to = raw(target.at);
                  const std::uint16_t lid = raw(target.base_lid);
                  if (own[to] == unreachable || lid > sw->max_lid_ho) continue;
                  // This makes the row and sets its least count; one call per port would double the
                  // time.
                  if (osm_switch_set_hops(sw, lid, 0, hop_count(own[to])) != CL_SUCCESS)
                    throw std::bad_alloc();
                  if (target.at == id) continue;
                  std::uint8_t* const row = sw->hops[lid];
                  for (const auto& [hops, port] : neighbours) row[port] = hop_count(hops[to] + 1U);
                }
              });
}

void restore_tables(osm_subn_t& subnet, const SwitchGraph& last) {
  // First what needs no memory, since its lack may be why routing failed.
  const cl_qmap_t* switches = &subnet.sw_guid_tbl;
  for (auto* item = cl_qmap_head(switches); item != cl_qmap_end(switches);
       item = cl_qmap_next(item)) {
    auto* sw = reinterpret_cast<osm_switch_t*>(item);
    std::copy_n(sw->lft, sw->lft_size, sw->new_lft);
    osm_switch_clear_hops(sw);
  }
  publish_hops(subnet, last, 1);
}

void publish_multicast(osm_opensm_t& osm, const PlannedTables& plan,
                       std::span<const MulticastTree> trees, osm_mgrp_box_t& groups) {
  osm_purge_mtree(&osm.sm, &groups);
  const Membership membership = membership_of(groups, trees);
  std::vector<Endpoint> members;
  std::ranges::copy_if(plan.graph.endpoints, std::back_inserter(members), [&](const Endpoint& end) {
    return std::ranges::binary_search(membership.ports, plan.fabric.port(end.port).guid);
  });
  if (members.size() < 2 || membership.trees.empty()) return;

  if (membership.trees.size() > 1) {
    throw std::runtime_error(fmt::format(
        "the groups of MLID {:#x} have SLs of different layers, and no tree is safe for all; "
        "give them one SL, or set osmlash.clients=any-sl",
        groups.mlid));
  }

  const MulticastTree& whole = **membership.trees.begin();
  EscapeTree escape_tree = EscapeTree::none(plan.graph);
  for (const SwitchId sw : whole.ports.ids()) {
    for (const PortNumber port : whole.ports[sw]) {
      if (const LinkId link = plan.graph.link_at(sw, port); link != no_link)
        escape_tree.add(plan.graph, link);
    }
  }
  const auto ports = escape_tree.multicast_ports(plan.graph, members);
  for (const SwitchId id : ports.ids()) {
    if (ports[id].empty()) continue;
    osm_switch_t* sw =
        osm_get_switch_by_guid(&osm.subn, cl_hton64(raw(plan.graph.switches[id].guid)));
    if (sw == nullptr || groups.mlid - IB_LID_MCAST_START_HO >= sw->mcast_tbl.mft_depth) continue;
    for (const PortNumber port : ports[id])
      osm_mcast_tbl_set(&sw->mcast_tbl, groups.mlid, raw(port));
  }
}

}  // namespace osmlash
