// From a fabric to checked tables: the one path that both the plugin and the command take.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "routing/routing.h"
#include "sl2vl/lane_map.h"
#include "verify/checker.h"

namespace osmlash {

struct PlanRequest {
  unsigned max_vls = limits::max_data_vls;
  Clients clients = Clients::Auto;
  unsigned threads = 0;
  unsigned first_vl = 0;             // OpenSM's lash_start_vl
  std::optional<QosSettings> qos{};  // present with -Q
};

struct Plan {
  // Throws if the fabric is past the limits.
  explicit Plan(Fabric routed);

  Fabric fabric;
  SwitchGraph graph;
  Distances distances;
  Tables tables;  // with one multicast tree for each layer's SLs, which every endpoint has joined
  Layering layering;
  LaneMap lanes;

  unsigned vl_count = 1;     // VLs that the routing needs
  unsigned layer_count = 1;  // SLs that PathRecords give; 1: safe whatever SL a client uses
  double stretch = 1;        // mean length of host-to-host paths over the shortest possible
  std::vector<std::string> warnings;
  std::vector<std::string> errors;  // why a first result was not used

  double seconds = 0;
  bool repaired = false;   // made from an earlier plan
  bool makeshift = false;  // the simplest safe routing, after a failure
  std::uint64_t moved_entries = 0;
  std::uint64_t added_entries = 0;

  // What has changed since the last full routing.
  struct Wear {
    unsigned first_budget = 1;
    double first_stretch = 1;
    std::uint64_t placed_entries = 0;
  } wear;
  bool rebalance_advised = false;
};

// Routes the fabric and proves the tables sound, or throws. With `previous`, it moves only the
// routes that must move.
void complete_plan(Plan& plan, const PlanRequest& request, const Plan* previous);
std::unique_ptr<Plan> make_plan(Fabric fabric, const PlanRequest& request,
                                const Plan* previous = nullptr);

// Checks the routing and adopts it. If it is unsound, or the router throws, this adds the reasons
// to plan.errors and returns false.
bool try_routing(Plan& plan, const PlanRequest& request, const std::function<Routing()>& router);
// The same, and then falls back on the simplest safe routing.
void try_routing_or_backbone(Plan& plan, const PlanRequest& request,
                             const std::function<Routing()>& router);

// How many VLs routing may use.
unsigned vl_budget(const SwitchGraph& graph, const PlanRequest& request);
unsigned thread_count(const PlanRequest& request);

}  // namespace osmlash
