// Finds the switches, cables and endpoints of one graph in an earlier one.
#pragma once

#include "fabric/switch_graph.h"

namespace osmlash {

// A switch is known by its GUID. A new one takes the place of one that is gone if most of its
// cables lead from the same ports to the same ports. An endpoint is known by its place alone.
struct Matching {
  Matching(const SwitchGraph& graph, const SwitchGraph& old_graph);

  IdVector<SwitchId, SwitchId> old_switch;    // no_switch for a new one
  IdVector<LinkId, LinkId> old_link;          // no_link for a new one
  std::vector<const Endpoint*> old_endpoint;  // null for a new one
  std::size_t new_links = 0;
  std::size_t lost_links = 0;
  std::size_t new_endpoints = 0;
  std::size_t new_hosts = 0;
  std::size_t unknown_guids = 0;  // of switches, be they new or in another's place
  bool same_switches = false;

  bool same_cabling() const { return new_links == 0 && lost_links == 0; }
  bool adds_nothing() const { return new_links + new_endpoints + unknown_guids == 0; }

 private:
  void match_endpoints(const SwitchGraph& graph, const SwitchGraph& old_graph);
};

}  // namespace osmlash
