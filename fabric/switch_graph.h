// The part of a fabric that routing sees, in flat arrays. Switches are numbered by GUID and links
// by switch and port, so the numbering does not depend on the order of discovery.
//
// Parallel cables are separate links. A cable from a switch to itself is no link. The graph may
// fall into several islands. A port with no LID, or not cabled to a switch, is no endpoint.
#pragma once

#include <span>

#include "fabric/fabric.h"

namespace osmlash {

// One direction of a cable between two switches.
struct Link {
  SwitchId from{};
  SwitchId to{};
  LinkId reverse{};
  PortNumber from_port{};
  PortNumber to_port{};
  std::uint8_t data_vls = 0;
  std::uint32_t mbps = 0;
};

// A port that sends and receives: a host's port, or port 0 of a switch.
struct Endpoint {
  PortRef port;
  SwitchId at{};
  PortNumber switch_port{};  // where its packets enter and leave that switch
  Lid base_lid{};
  std::uint16_t lid_count = 1;
  std::uint32_t mbps = 0;
  bool computes = switch_port != PortNumber{0};

  bool is_adapter() const { return switch_port != PortNumber{0}; }
  // An adapter whose traffic counts as load: any but a router or an aggregation node.
  bool is_host() const { return computes; }
  IdRange<Lid> lids() const { return {raw(base_lid), std::size_t{raw(base_lid)} + lid_count}; }
};

struct Switch {
  NodeId node{};
  Guid guid{};
  std::uint32_t first_link = 0;
  std::uint32_t link_count = 0;
  std::uint32_t first_endpoint = 0;
  std::uint32_t endpoint_count = 0;
  std::uint32_t adapter_count = 0;
  std::uint32_t host_count = 0;
  IdVector<PortNumber, LinkId> link_at;  // per port, port 0 included; no_link where there is none
};

struct SwitchGraph {
  // Of two ports that claim one LID, only the first in the graph's order is an endpoint.
  explicit SwitchGraph(const Fabric& fabric);

  IdVector<SwitchId, Switch> switches;
  IdVector<LinkId, Link> links;
  std::vector<Endpoint> endpoints;       // by switch, then by port
  IdVector<NodeId, SwitchId> switch_of;  // no_switch for hosts
  std::size_t host_count = 0;
  std::size_t lid_limit = 1;  // one above the highest LID

  // no_switch if none has that GUID.
  SwitchId find(Guid guid) const;
  std::size_t lid_count() const;
  IdRange<LinkId> links_from(SwitchId id) const {
    const Switch& sw = switches[id];
    return {sw.first_link, std::size_t{sw.first_link} + sw.link_count};
  }
  // no_link for any port number that has none, valid or not.
  LinkId link_at(SwitchId id, PortNumber port) const {
    const auto& links = switches[id].link_at;
    return raw(port) < links.size() ? links[port] : no_link;
  }
  std::span<const Endpoint> endpoints_at(SwitchId id) const {
    return std::span(endpoints).subspan(switches[id].first_endpoint, switches[id].endpoint_count);
  }
};

inline constexpr std::uint16_t unreachable = UINT16_MAX;

// Links on a shortest path between `origin` and each switch.
IdVector<SwitchId, std::uint16_t> distances_from(const SwitchGraph& graph, SwitchId origin);

}  // namespace osmlash
