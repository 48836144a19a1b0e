// Routes toward the hosts, with the link loads that they cause. They know nothing of deadlock.
#pragma once

#include "fabric/tables.h"
#include "routing/paths/link_loads.h"

namespace osmlash {

// A column of the forwarding tables that stands for `receivers` host LIDs.
struct Destination {
  SwitchId root{};
  Lid lid{};
  std::int32_t receivers = 1;
};

// What gets a sink tree of its own. One for each switch with hosts, counting each such switch once,
// is quicker, lets pairs of switches change layers, and gives the same layers when hosts are off.
enum class Granularity : std::uint8_t { PerSwitch, PerLid };

struct Paths {
  // Starts with no routes but each endpoint's entry in its own switch.
  Paths(const Network& routed, Granularity first_granularity)
      : Paths(routed, first_granularity, ForwardingTables(routed.graph)) {}
  // Starts with these routes, which the loads do not count yet.
  Paths(const Network& routed, Granularity first_granularity, ForwardingTables routes);

  Column column(const Destination& destination) { return forwarding.toward(destination.lid); }
  std::span<const PortNumber> column(const Destination& destination) const {
    return forwarding.toward(destination.lid);
  }
  // Writes the tree's entries and counts its load.
  void place(const Destination& destination, const SinkTree& tree);
  // A switch's LIDs start with copies of its one tree; its one tree starts as its first host's.
  void change_granularity(Granularity next);
  // Copies all entries but the one in the destination's own switch.
  void copy_routes(SwitchId root, Lid from, Lid to);
  // Mean length of host-to-host paths over the shortest possible.
  double stretch() const;

  const Network* network;
  Granularity granularity;
  std::vector<Destination> destinations;
  ForwardingTables forwarding;
  LinkLoads loads;
};

// 0 if the switch has no host.
Lid first_host_lid(const SwitchGraph& graph, SwitchId sw);

}  // namespace osmlash
