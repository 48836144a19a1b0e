#include "plugin/routing/table_bypass.h"

#include <algorithm>
#include <utility>

namespace osmlash {

void TableBypass::begin(osm_subn_t& subnet) {
  subnet_need_ = std::exchange(subnet.need_update, 0);
  for (osm_switch_t* sw : items_of<osm_switch_t>(subnet.sw_guid_tbl)) {
    std::copy_n(sw->lft, sw->lft_size, sw->new_lft);
    switch_needs_.emplace_back(osm_node_get_node_guid(sw->p_node), sw->need_update);
    sw->need_update = 0;
  }
  if (subnet.opt.qos == FALSE) return;
  for (osm_node_t* node : items_of<osm_node_t>(subnet.node_guid_tbl)) {
    for (unsigned number = 0; number < node->physp_tbl_size; ++number) {
      osm_physp_t* port = osm_node_get_physp_ptr(node, number);
      if (port == nullptr) continue;
      ib_port_info_t& info = port->port_info;
      hidden_.push_back({node->node_info.node_guid, port->port_num,
                         info.capability_mask & IB_PORT_CAP_HAS_SL_MAP, info.vl_arb_high_cap,
                         info.vl_arb_low_cap});
      info.capability_mask &= ~IB_PORT_CAP_HAS_SL_MAP;
      info.vl_arb_high_cap = info.vl_arb_low_cap = 0;
    }
  }
}

void TableBypass::end(osm_subn_t& subnet) noexcept {
  subnet.need_update |= std::exchange(subnet_need_, 0);
  for (const auto& [guid, need] : switch_needs_) {
    if (osm_switch_t* sw = osm_get_switch_by_guid(&subnet, guid)) sw->need_update = need;
  }
  switch_needs_.clear();
  for (const Hidden& hidden : hidden_) {
    osm_node_t* node = osm_get_node_by_guid(&subnet, hidden.node);
    if (node == nullptr || hidden.port >= node->physp_tbl_size) continue;
    osm_physp_t* port = osm_node_get_physp_ptr(node, hidden.port);
    if (port == nullptr) continue;
    port->port_info.capability_mask |= hidden.maps_sls;
    port->port_info.vl_arb_high_cap = hidden.high_entries;
    port->port_info.vl_arb_low_cap = hidden.low_entries;
  }
  hidden_.clear();
}

}  // namespace osmlash
