#pragma once

#include <cstdint>
#include <string>

#include "engine/plan.h"
#include "plugin/opensm/missing_tables.h"

namespace osmlash {

struct RoutingStatus {
  const Plan* plan = nullptr;  // null unless our routing is in force
  // The plugin's own, beside the plan's.
  std::vector<std::string> warnings;
  std::vector<std::string> errors;
  LackingDevices lacking;
};

struct Status {
  std::int64_t time = 0;  // seconds since 1970
  std::string port_guid;
  bool is_first_instance = true;
  std::string sm_state;
  bool subnet_up = false;
  std::string engine;  // empty: none has routed
  std::uint64_t sweeps = 0;
  std::size_t switches = 0;
  std::size_t hosts = 0;
  RoutingStatus routing;
};

std::string status_as_json(const Status& status);
std::string status_as_prometheus(const Status& status);

}  // namespace osmlash
