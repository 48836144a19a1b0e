// From a fabric to checked tables: the one path that both the plugin and the command take.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/options.h"
#include "fabric/tables.h"
#include "verify/checker.h"

namespace osmlash {

struct PlanRequest {
  unsigned max_vls = limits::max_data_vls;
  Clients clients = Clients::Auto;
  unsigned threads = 0;
};

struct Plan {
  explicit Plan(Fabric routed) : fabric(std::move(routed)), graph(fabric) {}

  Fabric fabric;
  SwitchGraph graph;
  Tables tables;  // with one multicast tree that every endpoint has joined, on every SL

  unsigned vl_count = 1;     // VLs that the routing needs
  unsigned layer_count = 1;  // SLs that PathRecords give; 1: safe whatever SL a client uses
  double stretch = 1;        // mean length of host-to-host paths over the shortest possible
  std::vector<std::string> warnings;
  std::vector<std::string> errors;  // the checker's reasons, if it rejected a first result
};

// Routes the fabric and proves the tables sound, or throws. With `previous`, it moves only the
// routes that must move.
std::unique_ptr<Plan> make_plan(Fabric fabric, const PlanRequest& request,
                                const Plan* previous = nullptr);

}  // namespace osmlash
