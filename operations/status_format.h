#pragma once

#include <cstdint>
#include <string>

#include "base/options.h"
#include "operations/inspection.h"
#include "operations/partitions_status.h"

namespace osmlash {

// Of the tables in force, in pairs of hosts.
struct LinkLoad {
  std::string busiest_cable;
  std::uint64_t most = 0;
  double even = 0;  // on every link, if shortest paths were spread evenly
};

struct Status {
  // In seconds since 1970.
  std::int64_t time = 0;
  std::int64_t heartbeat = 0;
  bool is_running = true;
  std::string host;
  std::string port_guid;
  bool is_first_instance = true;
  std::string sm_state;
  bool subnet_up = false;
  std::string engine;  // empty: none has routed
  std::uint64_t sweeps = 0;
  std::size_t switches = 0;
  std::size_t hosts = 0;
  RoutingStatus routing;
  std::optional<LinkLoad> load;  // it follows the routing a moment later
  Inspection inspection;         // and so does this
  std::string sweeping = "on";
  PartitionPolicy partition_policy{};
  PartitionsStatus partitions;
};

std::string status_as_json(const Status& status);
std::string status_as_prometheus(const Status& status);

}  // namespace osmlash
