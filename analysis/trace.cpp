#include "analysis/trace.h"

#include <algorithm>
#include <map>

#include "verify/sl2vl_rows.h"

namespace osmlash {
namespace {

using SwitchMarks = IdVector<SwitchId, char>;

// The switches from which packets for the LID come to `goal`.
SwitchMarks leading_to(SwitchId goal, const SwitchGraph& graph, const ForwardingTables& forwarding,
                       Lid lid) {
  SwitchMarks leads(graph.switches.size());
  SwitchMarks visited(graph.switches.size());
  leads[goal] = visited[goal] = 1;
  std::vector<SwitchId> way;
  for (SwitchId at : graph.switches.ids()) {
    way.clear();
    while (visited[at] == 0) {
      visited[at] = 1;
      way.push_back(at);
      const LinkId link = graph.link_at(at, forwarding.at(at, lid));
      if (link != no_link) at = graph.links[link].to;
    }
    for (const SwitchId sw : way) leads[sw] = leads[at];
  }
  return leads;
}

SwitchMarks delivering(const Endpoint& destination, const SwitchGraph& graph,
                       const ForwardingTables& forwarding, Lid lid) {
  if (forwarding.at(destination.at, lid) != destination.switch_port) {
    return SwitchMarks(graph.switches.size());
  }
  return leading_to(destination.at, graph, forwarding, lid);
}

// The hosts whose packets for the LID leave by `out` and arrive.
std::vector<const Endpoint*> senders_through(const RoutedFabric& routed, PortRef out,
                                             const Endpoint& destination, Lid lid) {
  const SwitchGraph& graph = routed.graph;
  const ForwardingTables& forwarding = routed.tables.forwarding;
  const SwitchId sw = graph.switch_of[out.node];
  if (sw != no_switch && forwarding.at(sw, lid) != out.port) return {};
  const SwitchMarks arrives = delivering(destination, graph, forwarding, lid);
  const SwitchMarks passes = sw != no_switch ? leading_to(sw, graph, forwarding, lid) : arrives;
  std::vector<const Endpoint*> senders;
  for (const Endpoint& end : graph.endpoints) {
    if (!end.is_host() || &end == &destination || (sw == no_switch && end.port != out)) continue;
    if (arrives[end.at] != 0 && passes[end.at] != 0) senders.push_back(&end);
  }
  return senders;
}

// Returns whether the packet gets across.
bool cross(const RoutedFabric& routed, PortRef out, std::optional<Vl> vl, Trace& trace) {
  const Node& node = routed.fabric.nodes[out.node];
  const auto peer = raw(out.port) < node.ports.size() ? node.ports[out.port].peer : std::nullopt;
  trace.last = out;
  if (!peer || (vl && raw(*vl) >= node.ports[out.port].data_vls)) {
    trace.end = peer ? TraceEnd::Dropped : TraceEnd::NoCable;
    return false;
  }
  const SwitchId sw = routed.graph.switch_of[out.node];
  trace.hops.push_back(
      {out, *peer, sw != no_switch ? routed.graph.link_at(sw, out.port) : no_link, vl});
  trace.last = *peer;
  return true;
}

std::optional<Vl> vl_through(const RoutedFabric& routed, PortRef in, PortNumber out, Sl sl) {
  const Sl2VlTables& sl2vl = routed.tables.sl2vl;
  const SwitchId sw = routed.graph.switch_of[in.node];
  if (raw(out) >= routed.graph.switches[sw].link_at.size() ||
      sl2vl.unknown.contains({in.node, out})) {
    return std::nullopt;
  }
  return verify::table_of(sl2vl, sw, verify::row_of(sl2vl, sw, in.port), out)[sl];
}

}  // namespace

Trace trace_path(const RoutedFabric& routed, const Endpoint& source, const Endpoint& destination,
                 Lid lid, Sl sl) {
  Trace trace{{}, TraceEnd::Delivered, source.port};
  const auto ending = [&](TraceEnd end) {
    trace.end = end;
    return trace;
  };
  if (source.port == destination.port) return trace;
  if (source.is_adapter() &&
      !cross(routed, source.port, verify::table_of(routed.tables.sl2vl, source.port)[sl], trace)) {
    return trace;
  }
  SwitchMarks passed(routed.graph.switches.size());
  while (trace.last != destination.port) {
    const PortRef in = trace.last;
    const SwitchId sw = routed.graph.switch_of[in.node];
    if (sw == no_switch) return ending(TraceEnd::WrongNode);
    if (passed[sw] != 0) return ending(TraceEnd::Circles);
    passed[sw] = 1;
    const PortNumber out = routed.tables.forwarding.at(sw, lid);
    if (out == no_port) return ending(TraceEnd::NoEntry);
    if (out == PortNumber{0}) {
      return ending(in.node == destination.port.node ? TraceEnd::Delivered : TraceEnd::WrongNode);
    }
    if (!cross(routed, {in.node, out}, vl_through(routed, in, out, sl), trace)) break;
  }
  return trace;
}

std::vector<CableUse> users_of(const RoutedFabric& routed, PortRef out) {
  std::map<std::vector<const Endpoint*>, std::vector<CableUse::Receiver>> by_senders;
  for (const Endpoint& destination : routed.graph.endpoints) {
    if (!destination.is_host()) continue;
    for (const Lid lid : destination.lids()) {
      auto senders = senders_through(routed, out, destination, lid);
      if (!senders.empty()) by_senders[std::move(senders)].push_back({&destination, lid});
    }
  }
  std::vector<CableUse> uses;
  uses.reserve(by_senders.size());
  for (const auto& [senders, receivers] : by_senders) uses.push_back({senders, receivers});
  std::ranges::stable_sort(uses, std::greater{}, &CableUse::pairs);
  return uses;
}

bool lacks_only_spine_routes(const SwitchGraph& graph, const ForwardingTables& forwarding) {
  const auto is_spine = [&](SwitchId sw) { return graph.switches[sw].host_count == 0; };
  for (const Endpoint& destination : graph.endpoints) {
    for (const Lid lid : destination.lids()) {
      const SwitchMarks arrives = delivering(destination, graph, forwarding, lid);
      for (const SwitchId sw : graph.switches.ids()) {
        if (arrives[sw] == 0 && !(is_spine(sw) && is_spine(destination.at))) return false;
      }
    }
  }
  return true;
}

}  // namespace osmlash
