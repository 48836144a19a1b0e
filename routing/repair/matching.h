// Finds the switches and cables of one graph in an earlier one.
#pragma once

#include "fabric/switch_graph.h"

namespace osmlash {

struct Matching {
  Matching(const SwitchGraph& graph, const SwitchGraph& old_graph);

  IdVector<SwitchId, SwitchId> old_switch;  // no_switch for a new one
  IdVector<LinkId, LinkId> old_link;        // no_link for a new one
  std::size_t new_links = 0;
  std::size_t lost_links = 0;
  bool same_switches = false;

  bool same_cabling() const { return new_links == 0 && lost_links == 0; }
};

}  // namespace osmlash
