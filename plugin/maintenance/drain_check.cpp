#include "plugin/maintenance/drain_check.h"

#include <set>

namespace osmlash {
namespace {

using NodeSet = std::set<const osm_node_t*>;

osm_node_t* node_of(osm_subn_t& subnet, const Part& part) {
  return osm_get_node_by_guid(&subnet, cl_hton64(raw(part.near.place.node)));
}

// A drained switch goes on serving its own LID, and that of an adapter inside it.
bool leads_to_a_host(osm_subn_t& subnet, unsigned lid, const NodeSet& drained) {
  const osm_port_t* port = osm_get_port_by_lid_ho(&subnet, static_cast<std::uint16_t>(lid));
  if (port == nullptr || port->p_node->sw != nullptr || port->p_physp == nullptr) return false;
  const osm_physp_t* remote = port->p_physp->p_remote_physp;
  return remote != nullptr && !drained.contains(remote->p_node);
}

bool sends_host_traffic(osm_subn_t& subnet, const osm_physp_t* out, const NodeSet& drained) {
  if (out == nullptr || drained.contains(out->p_node)) return false;
  const osm_switch_t* sw = out->p_node->sw;
  for (unsigned lid = 1; sw != nullptr && lid <= sw->max_lid_ho && lid < sw->lft_size; ++lid) {
    if (sw->lft[lid] == out->port_num && leads_to_a_host(subnet, lid, drained)) return true;
  }
  return false;
}

bool carries_host_traffic(osm_subn_t& subnet, const Part& part, const NodeSet& drained) {
  osm_node_t* node = node_of(subnet, part);
  for (unsigned number = 1; node != nullptr && number < node->physp_tbl_size; ++number) {
    const osm_physp_t* port = osm_node_get_physp_ptr(node, number);
    if (port == nullptr || (part.is_cable() && number != raw(part.near.place.port))) continue;
    if (sends_host_traffic(subnet, port, drained) ||
        sends_host_traffic(subnet, port->p_remote_physp, drained)) {
      return true;
    }
  }
  return false;
}

}  // namespace

void mark_drains_in_use(osm_subn_t& subnet, std::span<Drain> drains) {
  NodeSet switches;
  for (const Drain& drain : drains) {
    if (drain.state == DrainState::InForce && drain.part && !drain.part->is_cable())
      switches.insert(node_of(subnet, *drain.part));
  }
  for (Drain& drain : drains) {
    drain.is_in_use = drain.state == DrainState::InForce && drain.part &&
                      carries_host_traffic(subnet, *drain.part, switches);
  }
}

}  // namespace osmlash
