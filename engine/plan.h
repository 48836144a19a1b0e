// A routing, in three parts: what is published, what the next repair needs, and what is reported.
#pragma once

#include <memory>
#include <variant>

#include "engine/request.h"
#include "fabric/changes.h"
#include "routing/passes/routing.h"
#include "sl2vl/lane_map.h"
#include "verify/checker.h"

namespace osmlash {

// The routing that repairs start from.
struct Baseline {
  Fabric fabric;
  SwitchGraph graph;
  Routing routing;

  // Of the last full routing.
  struct Origin {
    unsigned max_vls = 0;
    Clients clients{};
    unsigned vl_budget = 1;
    double stretch = 1;
  } origin;
  std::uint64_t placed_entries = 0;  // by repairs since then
};

enum class Method : std::uint8_t { Repair, Full, EscapeTree };

// A plan that was not used: the checker's verdict, or what the solver threw.
using Rejection = std::variant<Verdict, std::string>;

struct Diagnostics {
  Method method{};
  double seconds = 0;
  double stretch = 1;  // mean length of host-to-host paths over the shortest possible
  EntryChanges changes;
  std::vector<Rejection> rejections;
  bool rebalance_advised = false;
};

// Its tables have one multicast tree for each layer's SLs, which every endpoint has joined.
struct Plan : RoutedFabric {
  using RoutedFabric::RoutedFabric;

  LaneMap lanes;
  std::vector<EscapeTree> escape_trees;  // per layer; multicast groups use parts of them
  unsigned vl_count = 1;                 // VLs that the routing needs
  unsigned layer_count = 1;  // SLs that PathRecords give; 1: safe whatever SL a client uses

  PlanRequest request;
  std::shared_ptr<const Baseline> baseline;
  Diagnostics diagnostics;

  bool repaired() const { return diagnostics.method == Method::Repair; }
  Clients protects() const { return layer_count == 1 ? Clients::AnySl : Clients::PathSl; }
};

}  // namespace osmlash
