// What discovery tells of the devices beyond their cabling, and the packets that carry their
// tables.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "fabric/tables.h"
#include "sl2vl/lane_map.h"

namespace osmlash {

inline constexpr std::size_t block_size = 64;  // forwarding entries, and bytes in a packet
using Block = std::array<std::uint8_t, block_size>;

struct PortFacts {
  bool is_active = false;
  bool passes_data = false;  // also if it is Armed, since it then turns Active by itself
  bool maps_sls = false;     // of an end port
  ArbitrationCapacity arbitration{0, 0};
};

struct DeviceFacts {
  IdVector<PortNumber, PortFacts> ports;
  // Of a switch.
  std::uint16_t blocks_in_use = 0;  // of its forwarding table, up to the top that it had
  std::uint16_t blocks = 0;         // up to the top that it gets
  std::uint16_t multicast_blocks = 0;
  bool enhanced_port0 = false;
  bool takes_wide_writes = false;
};

struct Subnet {
  RoutedFabric seen;
  IdVector<NodeId, DeviceFacts> devices;
  std::vector<PortRef> unhealthy{};  // cabled ports that the subnet manager has marked
  Guid manager_port{};

  bool carries_traffic(NodeId node) const {
    const auto& ports = devices[node].ports;
    return std::any_of(ports.begin() + 1, ports.end(), std::mem_fn(&PortFacts::passes_data));
  }
  bool is_active(const Link& link) const {
    return devices[seen.graph.switches[link.from].node].ports[link.from_port].passes_data &&
           devices[seen.graph.switches[link.to].node].ports[link.to_port].passes_data;
  }
};

enum class Table : std::uint8_t { Forwarding, Sl2Vl, Arbitration, Multicast, PortInfo };

// A write that is unanswered may or may not have been carried out.
enum class Fate : std::uint8_t { Unsent, Taken, Refused, Unanswered };

// A Get or a Set of one of IBA's attributes, with its modifier and data as on the wire.
struct Packet {
  NodeId node{};  // of the subnet that was last swept
  PortNumber end_port{};
  Table table{};
  std::uint32_t modifier = 0;
  std::optional<Block> written{};
  Fate fate = Fate::Unsent;
  Block answer{};
};

// In the modifier of an SL2VL table.
inline constexpr std::uint32_t all_out_ports = 0x10000;
inline constexpr std::uint32_t all_in_ports = 0x20000;

inline bool is_wide(const Packet& packet) {
  return packet.table == Table::Sl2Vl && (packet.modifier & (all_in_ports | all_out_ports)) != 0;
}

}  // namespace osmlash
