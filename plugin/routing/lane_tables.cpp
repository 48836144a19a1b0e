#include "plugin/routing/lane_tables.h"

#include <algorithm>

namespace osmlash {
namespace {

constexpr unsigned block_size = IB_NUM_VL_ARB_ELEMENTS_IN_BLOCK;

}  // namespace

ib_slvl_table_t to_wire(Sl2Vl table) {
  ib_slvl_table_t wire{};
  for (const Sl sl : IdRange<Sl>(0, sl_count)) ib_slvl_table_set(&wire, raw(sl), raw(table[sl]));
  return wire;
}

unsigned entries_in_block(const osm_physp_t& physp, unsigned block) {
  const ib_port_info_t& info = physp.port_info;
  if (ib_port_info_get_vl_cap(&info) <= 1) return 0;
  const unsigned capacity = block < 2 ? info.vl_arb_low_cap : info.vl_arb_high_cap;
  return std::min(block_size, capacity - std::min(capacity, block % 2 * block_size));
}

Sl2Vl planned_sl2vl(const Plan& plan, PortRef out, PortNumber in) {
  const Sl2VlTables& tables = plan.tables.sl2vl;
  const SwitchId sw = plan.graph.switch_of[out.node];
  if (sw == no_switch) {
    const auto host = tables.hosts.find(out);
    return host == tables.hosts.end() ? Sl2Vl{} : host->second;
  }
  const bool known = !tables.switches.empty() && raw(in) < tables.switches[sw].row_of.size();
  return known ? tables.switches[sw].at(in, out.port) : Sl2Vl{};
}

ib_vl_arb_table_t planned_arbitration(const Plan& plan, NodeId node, const osm_physp_t& physp,
                                      unsigned block) {
  const Arbitration wanted =
      plan.lanes.arbitration(plan.fabric, {node, PortNumber{physp.port_num}},
                             {physp.port_info.vl_arb_high_cap, physp.port_info.vl_arb_low_cap});
  const std::vector<ArbitrationEntry>& entries = block < 2 ? wanted.low : wanted.high;
  const std::size_t first = std::size_t{block} % 2 * block_size;
  ib_vl_arb_table_t wire{};
  for (std::size_t i = first; i < std::min(entries.size(), first + block_size); ++i) {
    wire.vl_entry[i - first] = {raw(entries[i].vl), entries[i].weight};
  }
  return wire;
}

}  // namespace osmlash
