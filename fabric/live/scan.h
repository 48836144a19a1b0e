// Reads the tables in force from the subnet itself. It sends nothing but Get requests.
#pragma once

#include <cstdint>
#include <string>

#include "fabric/io/dumps.h"

namespace osmlash {

struct ScanOptions {
  std::string ca;  // empty: the first adapter with an active port
  int port = 0;    // 0: its first active port
  std::uint64_t m_key = 0;
  bool all_paths = false;  // ask the SA about every pair of LIDs, however many there are
};

// Throws std::runtime_error if the port cannot be opened or a switch stops answering.
RoutingDumps scan_subnet(const ScanOptions& options);
// The cabling alone.
Fabric scan_fabric(const ScanOptions& options);

}  // namespace osmlash
