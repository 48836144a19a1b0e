// A routing, in three parts: what is published, what the next one needs, and what is reported.
#pragma once

#include <bit>
#include <variant>

#include "engine/baseline.h"
#include "fabric/changes.h"
#include "routing/adopt.h"
#include "sl2vl/lane_map.h"
#include "verify/update_checker.h"

namespace osmlash {

enum class Method : std::uint8_t {
  Repair,
  Adopt,
  Full,
  FullKeepingEscapeTree,  // there is always a safe way to such tables from those in force
  EscapeTree
};

// A plan that was not used: the checker's verdict, or what the solver threw.
using Rejection = std::variant<Verdict, std::string>;

// Why an update is not proved free of loops.
enum class Hazard : std::uint8_t { OldTablesLoop, NoOrderFound, SlsChange, Unreadable, Refuted };

// How the tables get from the old to the new.
struct Transition {
  EntryChanges changes;
  std::vector<std::size_t> batch_sizes{};  // none: the writes go out at once
  bool prunes_multicast = false;           // before the first batch; it is whole after the last
  bool lanes_last = false;                 // SL2VL changes after the batches, not before them
  std::optional<Hazard> hazard{};
  UpdateVerdict refutation{};
};

struct Diagnostics {
  Method method{};
  double seconds = 0;
  double stretch = 1;  // mean length of host-to-host paths over the shortest possible
  unsigned sls_in_use = 1;
  Transition transition;
  std::vector<Rejection> rejections;
  std::optional<NotAdoptable::Reason> not_adopted;
  bool outgrew_baseline = false;
  bool rebalance_advised = false;
};

struct JobRoutes;

// Its tables have one multicast tree for each layer's SLs, which every endpoint has joined.
struct Plan : RoutedFabric {
  explicit Plan(const RoutedFabric& seen) : RoutedFabric(seen.without_tables()) {}

  LaneMap lanes;
  Routing routing;           // shares its entries with the tables
  unsigned vl_count = 1;     // VLs that the routing needs
  unsigned layer_count = 1;  // SLs that PathRecords give; 1: safe whatever SL a client uses

  PlanRequest request;
  SharedBaseline baseline;
  std::shared_ptr<const RoutedGraph> after_faults;
  ForwardingTables without_jobs;
  std::shared_ptr<const JobRoutes> job_routes;
  Verdict verdict;

  Diagnostics diagnostics;

  bool repaired() const {
    return diagnostics.method == Method::Repair || diagnostics.method == Method::Adopt;
  }
  unsigned vls_in_use() const {
    return std::clamp(static_cast<unsigned>(std::popcount(verdict.vls_used)), 1U, vl_count);
  }
  Clients protects() const { return layer_count == 1 ? Clients::AnySl : Clients::PathSl; }
};

// How far a fabric may grow before it is routed anew without being asked.
enum class Phase : std::uint8_t { Running, JustStarted, Booting };

// What an update starts from. Any of it may be missing.
struct Past {
  SharedBaseline baseline{};
  const Plan* previous = nullptr;          // ours, and the last that went out
  const ForwardingTables* held = nullptr;  // by the switches, on the new plan's graph
  bool may_adopt = false;                  // another subnet manager wrote those
  bool all_read = true;                    // or some switch's entries are unknown
  Phase phase = Phase::Running;
};

}  // namespace osmlash
