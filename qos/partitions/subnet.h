// What a partitions.conf is checked against.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/limits.h"
#include "fabric/fabric.h"
#include "qos/codes.h"

namespace osmlash::qos {

// The low 15 bits of a P_Key, which name the partition.
enum class PKey : std::uint16_t {};

inline constexpr PKey default_pkey{0x7fff};

// A cabled port of a CA or router. Switches and their aggregation nodes do not join multicast
// groups.
struct HostPort {
  Guid guid{};
  NodeKind kind = NodeKind::Ca;
  std::string node_name;
  unsigned rate = 0;  // the link's codes; 0: unknown
  unsigned mtu = 0;
  unsigned pkeys = 0;  // that its table holds; 0: as Subnet::usual_pkeys
};

// The GUIDs of a fabric, by which to tell a mistaken member.
struct Inventory {
  struct Adapter {
    std::string name;
    std::vector<Guid> ports;  // the cabled ones
  };

  explicit Inventory(const Fabric& fabric);

  std::set<Guid> ports;           // those of switches too
  std::map<Guid, Adapter> nodes;  // by node GUID
};

struct Subnet {
  unsigned highest_rate = highest_rate_3_3_23;
  std::vector<HostPort> ports;  // empty: unknown
  Guid sm_port{};
  // A running OpenSM gives a definition without a P_Key the key that its name already has.
  std::map<PKey, std::string> partitions_in_force;
  bool qos = true;  // false: OpenSM is known to run without -Q
  unsigned usual_pkeys = limits::default_port_pkeys;
  // None in a running OpenSM, where hosts come and go.
  std::optional<Inventory> inventory{};
};

// `assumed_mtu`, a code or 0, stands in where the fabric does not state a link's MTU.
std::vector<HostPort> host_ports(const Fabric& fabric, unsigned assumed_mtu);

}  // namespace osmlash::qos
