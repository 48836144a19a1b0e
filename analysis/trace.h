// Follows packets through any set of tables.
#pragma once

#include <optional>
#include <vector>

#include "fabric/tables.h"

namespace osmlash {

// One cable of a path.
struct PathHop {
  PortRef from;
  PortRef to;
  LinkId link = no_link;  // if it joins two switches
  std::optional<Vl> vl;   // none if the port's SL2VL table is unknown
};

enum class TraceEnd : std::uint8_t { Delivered, NoEntry, NoCable, WrongNode, Circles, Dropped };

struct Trace {
  std::vector<PathHop> hops;
  TraceEnd end = TraceEnd::Delivered;
  PortRef last;  // where it ends; with NoCable and Dropped, the port that it cannot leave by
};

// `lid` is one of the destination's.
Trace trace_path(const RoutedFabric& routed, const Endpoint& source, const Endpoint& destination,
                 Lid lid, Sl sl);

// Every sender's packets to every receiver cross the cable.
struct CableUse {
  struct Receiver {
    const Endpoint* host;
    Lid lid;
  };
  std::vector<const Endpoint*> senders;
  std::vector<Receiver> receivers;

  std::uint64_t pairs() const { return senders.size() * receivers.size(); }
};

// The pairs of hosts whose packets leave by this cabled port and arrive, the largest group first.
std::vector<CableUse> users_of(const RoutedFabric& routed, PortRef out);

// Whether every route that is missing, if any, runs between two switches that have no hosts.
bool lacks_only_spine_routes(const SwitchGraph& graph, const ForwardingTables& forwarding);

}  // namespace osmlash
