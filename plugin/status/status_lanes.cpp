#include "plugin/status/status_lanes.h"

#include <map>
#include <sstream>

#include "fabric/io/dump_formats.h"
#include "fabric/link_rate.h"
#include "plugin/opensm/snapshot.h"

namespace osmlash {
namespace {

// A snapshot holds what OpenSM means to set, but the sweep is over and the ports have answered.
void copy_operational_vls(Snapshot& snapshot) {
  for (const NodeId id : snapshot.fabric.nodes.ids()) {
    for (const PortNumber number : snapshot.fabric.nodes[id].ports.ids()) {
      Port& port = snapshot.fabric.port({id, number});
      const osm_physp_t* physp = snapshot.physp({id, number});
      if (!port.peer || physp == nullptr) continue;
      port.data_vls = data_vls_of_code(ib_port_info_get_op_vls(&physp->port_info));
    }
  }
}

// The same tables that OpenSM dumps.
ForwardingTables copy_forwarding(const Snapshot& snapshot, const SwitchGraph& graph) {
  ForwardingTables tables(graph);
  for (const SwitchId id : graph.switches.ids()) {
    const osm_switch_t* sw = snapshot.nodes[graph.switches[id].node]->sw;
    if (sw->new_lft == nullptr) continue;
    for (const Lid lid : IdRange<Lid>(0, graph.lid_limit)) {
      tables.at(id, lid) = PortNumber{osm_switch_get_port_by_lid(sw, raw(lid), OSM_NEW_LFT)};
    }
  }
  return tables;
}

Sl2Vl cached_table(const osm_physp_t* out, PortNumber in) {
  return cached_sl2vl(out, in).value_or(Sl2Vl{});
}

Sl2VlTables copy_sl2vl(const Snapshot& snapshot, const SwitchGraph& graph) {
  Sl2VlTables tables;
  bool any_set = false;
  for (const Switch& sw : graph.switches) {
    SwitchSl2Vl& own = tables.switches.emplace_back();
    IdVector<PortNumber, Sl2Vl> row(sw.link_at.size());
    for (const PortNumber in : row.ids()) {
      for (const PortNumber out : row.ids()) {
        row[out] = cached_table(snapshot.physp({sw.node, out}), in);
        any_set = any_set || row[out] != Sl2Vl{};
      }
      dump::append_in_port(own, row);
    }
  }
  if (!any_set) tables.switches.clear();
  for (const Endpoint& end : graph.endpoints) {
    const Sl2Vl table = end.is_adapter() ? cached_table(snapshot.physp(end.port), {}) : Sl2Vl{};
    if (table != Sl2Vl{}) tables.hosts[end.port] = table;
  }
  return tables;
}

// LIDs whose SLs to and from all others agree share a group. They are told apart by a hash, so that
// no table of all pairs is needed unless the engine really has one.
PathSls ask_path_sls(const osm_routing_engine* engine, const SwitchGraph& graph) {
  PathSls sls;
  if (engine == nullptr || engine->path_sl == nullptr || graph.endpoints.empty()) return sls;
  const auto ask = [&](Lid source, Lid destination) {
    const unsigned sl =
        engine->path_sl(engine->context, 0, cl_hton16(raw(source)), cl_hton16(raw(destination)));
    return static_cast<Sl>(sl % sl_count);
  };
  std::vector<Lid> lids;
  for (const Endpoint& end : graph.endpoints) {
    for (const Lid lid : end.lids()) lids.push_back(lid);
  }

  std::map<std::size_t, std::uint16_t> group_by_hash;
  std::vector<Lid> firsts;
  std::string answers;
  sls.group_of.resize(graph.lid_limit);
  for (const Lid lid : lids) {
    answers.clear();
    for (const Lid other : lids) {
      answers += static_cast<char>(raw(ask(lid, other)) * sl_count + raw(ask(other, lid)));
    }
    const auto [found, added] = group_by_hash.try_emplace(
        std::hash<std::string>{}(answers), static_cast<std::uint16_t>(firsts.size()));
    if (added) firsts.push_back(lid);
    sls.group_of[lid] = found->second;
  }
  sls.group_count = firsts.size();
  sls.by_groups.clear();
  for (const Lid destination : firsts) {
    for (const Lid source : firsts) sls.by_groups.push_back(ask(source, destination));
  }
  return sls;
}

// Several groups can share an MLID. OpenSM dumps the ports itself.
std::vector<MulticastTree> copy_group_sls(const osm_subn_t& subnet) {
  std::map<Lid, SlSet> sls;
  const cl_fmap_t* groups = &subnet.mgrp_mgid_tbl;
  for (auto* item = cl_fmap_head(groups); item != cl_fmap_end(groups); item = cl_fmap_next(item)) {
    const auto* group = reinterpret_cast<const osm_mgrp_t*>(item);
    std::uint8_t sl = 0;
    ib_member_get_sl_flow_hop(group->mcmember_rec.sl_flow_hop, &sl, nullptr, nullptr);
    sls[Lid{cl_ntoh16(group->mlid)}] |= static_cast<SlSet>(1U << sl);
  }
  std::vector<MulticastTree> trees;
  trees.reserve(sls.size());
  for (const auto& [mlid, set] : sls) trees.push_back({mlid, set, {}});
  return trees;
}

}  // namespace

std::string format_lanes_in_force(osm_opensm_t& osm) {
  Snapshot snapshot = take_snapshot(osm);
  copy_operational_vls(snapshot);
  const SwitchGraph graph(snapshot.fabric);
  const Tables tables{copy_forwarding(snapshot, graph),
                      ask_path_sls(osm.routing_engine_used, graph), copy_sl2vl(snapshot, graph),
                      copy_group_sls(osm.subn)};
  std::ostringstream text;
  dump::write_lanes(text, {snapshot.fabric, graph, tables});
  return std::move(text).str();
}

}  // namespace osmlash
