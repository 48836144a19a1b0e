// What a partitions.conf is checked against.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "fabric/fabric.h"
#include "qos/codes.h"

namespace osmlash::qos {

// The low 15 bits of a P_Key, which name the partition.
enum class PKey : std::uint16_t {};

inline constexpr PKey default_pkey{0x7fff};

// A cabled port of a CA or router. Switches do not join multicast groups.
struct HostPort {
  Guid guid{};
  NodeKind kind = NodeKind::Ca;
  std::string node_name;
  unsigned rate = 0;  // the link's codes; 0: unknown
  unsigned mtu = 0;
};

struct Subnet {
  unsigned highest_rate = highest_rate_3_3_23;
  std::vector<HostPort> ports;  // empty: unknown
  Guid sm_port{};
  // A running OpenSM gives a definition without a P_Key the key that its name already has.
  std::map<PKey, std::string> partitions_in_force;
  bool qos = true;  // false: OpenSM is known to run without -Q
};

// `assumed_mtu`, a code or 0, stands in where the fabric does not state a link's MTU.
std::vector<HostPort> host_ports(const Fabric& fabric, unsigned assumed_mtu);

}  // namespace osmlash::qos
