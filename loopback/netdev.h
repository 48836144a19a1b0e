// This host's IPoIB interfaces.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fabric/ids.h"

namespace osmlash::loopback {

struct Netdev {
  std::string name;
  Guid port_guid{};
  bool is_up = false;
  bool is_child = false;  // made on top of another, for a partition
};

// In natural order. `folder` is laid out as /sys/class/net is.
std::vector<Netdev> list_ipoib_netdevs(const std::filesystem::path& folder);

}  // namespace osmlash::loopback
