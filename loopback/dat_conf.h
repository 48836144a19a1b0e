// uDAPL's static registry, dat.conf, for the ports and interfaces that a host has.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "loopback/local_port.h"
#include "loopback/netdev.h"

namespace osmlash::loopback {

enum class DatVersion : std::uint8_t { V1_2, V2_0 };

struct DatEntry {
  std::string name;
  std::string library;
  std::string parameters;
  bool is_active = false;
};

struct DatConf {
  DatVersion version;
  std::vector<DatEntry> entries;  // active first, because MPI libraries try them in order
  std::vector<std::string> warnings;

  std::string text() const;
  // The provider libraries that it names and that the dynamic loader cannot find.
  std::vector<std::string> missing_libraries() const;
};

// Ports and interfaces come in the order of their lists, which numbers them in DAT 1.2 names.
DatConf make_dat_conf(DatVersion version, std::vector<LocalPort> ports,
                      std::vector<Netdev> netdevs);

}  // namespace osmlash::loopback
