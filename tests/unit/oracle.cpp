#include "tests/unit/oracle.h"

#include <algorithm>
#include <tuple>

namespace osmlash {
namespace {

using Buffer = OracleVerdict::Buffer;

bool contains(SlSet set, Sl sl) { return (set >> raw(sl) & 1) != 0; }

struct InFlight {
  Sl sl;
  SwitchId at;
  PortNumber in;
  std::optional<Buffer> held;
  bool operator<(const InFlight& other) const {
    return std::tie(sl, at, in, held) < std::tie(other.sl, other.at, other.in, other.held);
  }
};

struct Oracle {
  const Fabric& fabric;
  const SwitchGraph& graph;
  const Tables& tables;
  const Traffic& traffic;
  LostPackets lost;
  OracleVerdict verdict;

  bool survives(PortRef out, Sl sl, Vl vl) {
    if (vl != drop_vl && raw(vl) < fabric.port(out).data_vls) return true;
    if (vl != drop_vl || !contains(traffic.deliberate_drops, sl))
      verdict.dropping_ports.insert(out);
    return false;
  }

  std::optional<InFlight> launch(const Endpoint& source, Sl sl) {
    const auto table = tables.sl2vl.hosts.find(source.port);
    const Vl vl = table == tables.sl2vl.hosts.end() ? Vl{0} : table->second[sl];
    if (source.is_adapter() && !survives(source.port, sl, vl)) return std::nullopt;
    return InFlight{sl, source.at, source.switch_port, std::nullopt};
  }

  // The packet at the next switch, if it gets to one.
  std::optional<InFlight> forward(const InFlight& packet, PortNumber out,
                                  OracleVerdict::Cause cause) {
    const Switch& sw = graph.switches[packet.at];
    if (raw(out) >= sw.link_at.size()) return std::nullopt;
    const auto peer = fabric.port({sw.node, out}).peer;
    if (!peer && out != PortNumber{0}) return std::nullopt;
    const auto& sl2vl = tables.sl2vl.switches;
    const Vl vl = sl2vl.empty() ? Vl{0} : sl2vl[packet.at].at(packet.in, out)[packet.sl];
    if (!survives({sw.node, out}, packet.sl, vl)) return std::nullopt;
    if (peer && peer->node == sw.node) verdict.dropping_ports.insert({sw.node, out});
    if (!peer || sw.link_at[out] == no_link) return std::nullopt;

    const Buffer wanted{sw.link_at[out], vl};
    verdict.vls_used |= static_cast<std::uint16_t>(1U << raw(vl));
    if (packet.held) {
      auto& causes = verdict.waits[{*packet.held, wanted}];
      if (causes.empty() || causes.back() != cause) causes.push_back(cause);
    }
    return InFlight{packet.sl, graph.switch_of[peer->node], peer->port, wanted};
  }

  bool sends(const Endpoint& source, Lid from, const Endpoint& destination, Lid to, Sl sl) const {
    const bool request = (traffic.on_path_sl && tables.path_sls.at(from, to) == sl) ||
                         (source.is_adapter() && contains(traffic.unasked_sls, sl));
    const bool reply = (traffic.on_path_sl && tables.path_sls.at(to, from) == sl) ||
                       (destination.is_adapter() && contains(traffic.unasked_sls, sl));
    return request || (traffic.with_replies && reply);
  }

  void send(const Endpoint& source, const Endpoint& destination, Lid to) {
    for (const Lid from : source.lids()) {
      for (const Sl sl : IdRange<Sl>(0, sl_count)) {
        if (!sends(source, from, destination, to, sl)) continue;
        for (auto packet = launch(source, sl); packet;) {
          packet = forward(*packet, tables.forwarding.at(packet->at, to), {from, to});
        }
      }
    }
  }

  void send_to_all(const Endpoint& source) {
    const auto distance = distances_from(graph, source.at);
    for (const Endpoint& destination : graph.endpoints) {
      if (&source == &destination || !(destination.is_adapter() || traffic.with_switches)) continue;
      for (const Lid lid : destination.lids()) {
        if (lost == LostPackets::Travel ||
            end_of_route(fabric, graph, tables, source.at, destination, lid) == RouteEnd::Arrives) {
          send(source, destination, lid);
        } else if (distance[destination.at] != unreachable) {
          ++verdict.lost_pairs;
        }
      }
    }
  }

  void flood(const MulticastTree& tree, const std::optional<InFlight>& packet,
             std::set<InFlight>& seen) {
    if (!packet || !seen.insert(*packet).second) return;
    for (const PortNumber out : tree.ports[packet->at]) {
      if (out != packet->in) flood(tree, forward(*packet, out, {Lid{0}, tree.mlid}), seen);
    }
  }

  void send_to_group(const MulticastTree& tree) {
    std::set<InFlight> seen;
    for (const Endpoint& member : graph.endpoints) {
      if (!(member.is_adapter() || traffic.with_switches)) continue;
      if (std::ranges::count(tree.ports[member.at], member.switch_port) == 0) continue;
      for (const Sl sl : IdRange<Sl>(0, sl_count)) {
        if (contains(tree.sls, sl)) flood(tree, launch(member, sl), seen);
      }
    }
  }
};

}  // namespace

// Takes away waits for buffers that themselves wait for nothing, until no more can go.
bool has_cycle(const OracleVerdict& verdict) {
  std::map<Buffer, std::size_t> wants;
  std::map<Buffer, std::vector<Buffer>> wanted_by;
  for (const auto& [wait, causes] : verdict.waits) {
    ++wants[wait.first];
    wants.try_emplace(wait.second);
    wanted_by[wait.second].push_back(wait.first);
  }
  std::vector<Buffer> free;
  for (const auto& [buffer, count] : wants) {
    if (count == 0) free.push_back(buffer);
  }
  for (std::size_t i = 0; i < free.size(); ++i) {
    for (const Buffer& held : wanted_by[free[i]]) {
      if (--wants[held] == 0) free.push_back(held);
    }
  }
  return free.size() < wants.size();
}

RouteEnd end_of_route(const Fabric& fabric, const SwitchGraph& graph, const Tables& tables,
                      SwitchId start, const Endpoint& destination, Lid lid) {
  SwitchId at = start;
  for (std::size_t hops = 0; hops <= graph.switches.size(); ++hops) {
    const PortNumber out = tables.forwarding.at(at, lid);
    if (at == destination.at && out == destination.switch_port) return RouteEnd::Arrives;
    const auto& ports = fabric.nodes[graph.switches[at].node].ports;
    const auto peer = raw(out) < ports.size() ? ports[out].peer : std::nullopt;
    if (!peer || !fabric.nodes[peer->node].is_switch()) break;
    at = graph.switch_of[peer->node];
    if (at == start) return RouteEnd::Returns;
  }
  return RouteEnd::IsLost;
}

OracleVerdict brute_force_check(const Fabric& fabric, const SwitchGraph& graph,
                                const Tables& tables, const Traffic& traffic, LostPackets lost) {
  Oracle oracle{fabric, graph, tables, traffic, lost, {}};
  for (const Endpoint& source : graph.endpoints) {
    if (source.is_adapter() || traffic.with_switches) oracle.send_to_all(source);
  }
  if (traffic.with_multicast) {
    for (const MulticastTree& tree : tables.multicast) oracle.send_to_group(tree);
  }
  oracle.verdict.has_loop = has_cycle(oracle.verdict);
  return std::move(oracle.verdict);
}

}  // namespace osmlash
