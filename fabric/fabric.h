// A subnet as plain data, the same whether it came from OpenSM, a live scan, a file or a generator.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "fabric/ids.h"

namespace osmlash {

struct PortRef {
  NodeId node{};
  PortNumber port{};
  auto operator<=>(const PortRef&) const = default;
};

struct Port {
  // GUID, LID and LMC are those of end ports: every port of a CA or router, and port 0 of a switch.
  Guid guid{};
  Lid lid{};  // 0: none
  std::uint8_t lmc = 0;

  std::optional<PortRef> peer;  // the cable's other end, which points back here
  std::uint8_t width = 4;       // physical lanes: 1, 2, 4, 8 or 12
  std::uint32_t mbps =
      10'000;                 // nominal rate of the whole link: 10,000 for 4xSDR, 56,000 for 4xFDR
  std::uint8_t data_vls = 8;  // VLs that the link operates, or will once it is configured
  bool is_fdr10 = false;      // has QDR's nominal rate, and a leaner encoding
  std::uint16_t mtu = 0;      // the largest that the port supports, in bytes; 0: unknown
  bool operator==(const Port&) const = default;
};

enum class NodeKind : std::uint8_t { Ca, Switch, Router };

inline constexpr std::uint16_t aggregation_device_id = 0xcf09;

struct Node {
  NodeKind kind = NodeKind::Ca;
  Guid guid{};
  std::string name;                  // the node description: anybody's text
  IdVector<PortNumber, Port> ports;  // entry 0 is unused except on a switch
  std::uint16_t device_id = 0;       // NodeInfo's DeviceID; 0: unknown

  bool operator==(const Node&) const = default;
  bool is_switch() const { return kind == NodeKind::Switch; }
  // The adapter inside a SHARP switch. It is routed, but no job runs there.
  bool is_aggregation_node() const {
    return kind == NodeKind::Ca && (device_id == aggregation_device_id ||
                                    name.find("Aggregation Node") != std::string::npos);
  }
  // An adapter that jobs can run on.
  bool is_host() const { return kind == NodeKind::Ca && !is_aggregation_node(); }
};

struct Fabric {
  IdVector<NodeId, Node> nodes;

  bool operator==(const Fabric&) const = default;
  Port& port(PortRef at) { return nodes[at.node].ports[at.port]; }
  const Port& port(PortRef at) const { return nodes[at.node].ports[at.port]; }

  NodeId add_node(NodeKind kind, Guid guid, std::string name, unsigned highest_port) {
    nodes.push_back({kind, guid, std::move(name), IdVector<PortNumber, Port>(highest_port + 1)});
    return static_cast<NodeId>(nodes.size() - 1);
  }
  void connect(PortRef a, PortRef b) {
    port(a).peer = b;
    port(b).peer = a;
  }
  void disconnect(PortRef at) {
    if (const auto peer = port(at).peer) port(*peer).peer.reset();
    port(at).peer.reset();
  }
};

// Gives a LID to every switch and cabled host port that has none, or one that is misaligned for its
// LMC or claimed twice. The result depends on the GUIDs, not on the order of the nodes. Throws
// std::runtime_error if the LIDs run out.
void assign_missing_lids(Fabric& fabric);

}  // namespace osmlash
