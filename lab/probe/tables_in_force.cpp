#include "lab/probe/tables_in_force.h"

#include <algorithm>

namespace osmlash::probe {
namespace {

SwitchSl2Vl switch_sl2vl(const Snapshot& snapshot, NodeId node) {
  SwitchSl2Vl tables;
  const auto ports = snapshot.fabric.nodes[node].ports.ids();
  for (const PortNumber in : ports) {
    IdVector<PortNumber, Sl2Vl> row;
    for (const PortNumber out : ports) {
      row.push_back(cached_sl2vl(snapshot.physp({node, out}), in).value_or(Sl2Vl{}));
    }
    const auto same = std::ranges::find(tables.rows, row);
    tables.row_of.push_back(static_cast<std::uint8_t>(same - tables.rows.begin()));
    if (same == tables.rows.end()) tables.rows.push_back(std::move(row));
  }
  return tables;
}

PathSls path_sls_of(const osm_routing_engine* engine, const SwitchGraph& graph) {
  PathSls sls;
  if (engine == nullptr || engine->path_sl == nullptr) return sls;
  const std::size_t count = graph.endpoints.size();
  sls.group_count = count;
  sls.group_of.resize(graph.lid_limit);
  sls.by_groups.resize(count * count);
  for (std::size_t to = 0; to < count; ++to) {
    const Endpoint& target = graph.endpoints[to];
    for (const Lid lid : target.lids()) sls.group_of[lid] = static_cast<std::uint16_t>(to);
    for (std::size_t from = 0; from < count; ++from) {
      sls.by_groups[to * count + from] =
          Sl{engine->path_sl(engine->context, 0, cl_hton16(raw(graph.endpoints[from].base_lid)),
                             cl_hton16(raw(target.base_lid)))};
    }
  }
  return sls;
}

}  // namespace

Tables tables_in_force(osm_opensm_t& osm, const Snapshot& snapshot, const SwitchGraph& graph) {
  Tables tables{ForwardingTables(graph), path_sls_of(osm.routing_engine_used, graph), {}, {}};
  for (const SwitchId id : graph.switches.ids()) {
    const NodeId node = graph.switches[id].node;
    for (const Lid lid : IdRange<Lid>(1, graph.lid_limit)) {
      tables.forwarding.at(id, lid) =
          PortNumber{osm_switch_get_port_by_lid(snapshot.nodes[node]->sw, raw(lid), OSM_LFT)};
    }
    tables.sl2vl.switches.push_back(switch_sl2vl(snapshot, node));
  }
  for (const Endpoint& end : graph.endpoints) {
    if (end.is_adapter())
      tables.sl2vl.hosts[end.port] = cached_sl2vl(snapshot.physp(end.port), {}).value_or(Sl2Vl{});
  }
  return tables;
}

}  // namespace osmlash::probe
