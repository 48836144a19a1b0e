// The ports of this host's adapters, as libibumad lists them. Listing needs no privilege.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "loopback/lids.h"

namespace osmlash::loopback {

struct Address {
  LidBlock lids;
  Lid sm_lid{};

  bool operator==(const Address&) const = default;
};

struct PortStatus {
  unsigned state = 0;           // PortInfo.PortState
  unsigned physical_state = 0;  // PortInfo.PortPhysicalState
  Address address;

  // A port that is training or recovering is Down too, but has a peer. An empty cage can read as
  // Disabled as well as Polling.
  bool is_uncabled() const { return state == down && physical_state <= disabled; }
  bool is_active() const { return state == active; }
  bool has_lid() const { return is_unicast(address.lids.base); }

  static constexpr unsigned down = 1;
  static constexpr unsigned active = 4;
  static constexpr unsigned disabled = 3;
};

struct LocalPort {
  std::string adapter;
  PortNumber number{};
  Guid guid{};
  bool is_infiniband = true;  // else Ethernet
  PortStatus status;

  // "mlx5_0 port 1"
  std::string name() const;
};

struct LocalPorts {
  std::vector<LocalPort> ports;       // by adapter name, with numbers by value, then by port
  std::vector<std::string> problems;  // one per adapter that could not be read
};

LocalPorts list_local_ports();

// Orders names as people do: mlx5_2 before mlx5_10.
bool natural_less(const std::string& a, const std::string& b);

}  // namespace osmlash::loopback
