// The few fields of subnet management attributes that are read or written here.
#pragma once

#include <array>
#include <cstdint>

#include "loopback/local_port.h"

namespace osmlash::loopback {

using Attribute = std::array<std::uint8_t, 64>;

struct NodeInfo {
  Attribute bytes;

  bool is_switch() const;
  unsigned port_count() const;
};

struct SwitchInfo {
  Attribute bytes;

  Lid highest_routed_lid() const;
};

struct PortInfo {
  Attribute bytes;

  PortStatus status() const;

  // Whether the port has an M_Key other than `offered`, which is the key it was read with.
  bool has_other_m_key(std::uint64_t offered) const;
  unsigned m_key_violations() const;

  // What to send in a Set so that the address changes and nothing else does.
  Attribute with_address(const Address& address) const;
};

}  // namespace osmlash::loopback
