// A routing, in a part for each of its readers: the devices, the next routing, and the operator.
#pragma once

#include <bit>
#include <variant>

#include "engine/baseline.h"
#include "fabric/changes.h"
#include "routing/adopt.h"
#include "sl2vl/lane_map.h"
#include "verify/checker.h"

namespace osmlash {

enum class Method : std::uint8_t { Repair, Adopt, Full, EscapeTree };

// A plan that was not used: the checker's verdict, or what the solver threw.
using Rejection = std::variant<Verdict, std::string>;

// A proved schedule in short.
struct Transition {
  EntryChanges changes;
  std::vector<std::size_t> batch_sizes{};
  std::vector<std::string> steps{};  // in words
  std::size_t withdrawn_lids = 0;    // they are without a route for a moment
  bool breaks_old_loops = false;
  bool changes_sls = false;
  std::vector<std::string> refutations{};  // of schedules that were found first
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
  bool gave_up_jobs = false;
};

struct JobRoutes;

// What devices and PathRecords get. Its tables have one multicast tree for each layer's SLs, which
// every endpoint has joined.
struct PlannedTables : RoutedFabric {
  explicit PlannedTables(const RoutedFabric& seen) : RoutedFabric(seen.without_tables()) {}

  LaneMap lanes;
  unsigned vl_count = 1;     // VLs that the routing needs
  unsigned layer_count = 1;  // SLs that PathRecords give; 1: safe whatever SL a client uses

  Clients protects() const { return layer_count == 1 ? Clients::AnySl : Clients::PathSl; }
};

// How those tables came about, and why they are sound.
struct Derivation {
  PlanRequest request;
  SharedBaseline baseline;
  std::shared_ptr<const RoutedGraph> after_faults;
  ForwardingTables without_jobs;
  std::shared_ptr<const JobRoutes> job_routes;
  Routing routing;  // shares its entries with the tables
  Verdict verdict;
};

struct Plan : PlannedTables, Derivation {
  using PlannedTables::PlannedTables;

  Diagnostics diagnostics;

  bool repaired() const {
    return diagnostics.method == Method::Repair || diagnostics.method == Method::Adopt;
  }
  unsigned vls_in_use() const {
    return std::clamp(static_cast<unsigned>(std::popcount(verdict.vls_used)), 1U, vl_count);
  }
};

// How far a fabric may grow before it is routed anew without being asked.
enum class Phase : std::uint8_t { Running, JustStarted, Booting };

// What a plan starts from. Any of it may be missing.
struct Past {
  SharedBaseline baseline{};
  const Plan* previous = nullptr;
  const ForwardingTables* in_force = nullptr;  // on the new plan's graph
  // From a search on the previous plan.
  std::shared_ptr<const JobRoutes> job_routes{};
  bool may_search = true;  // or else jobs only keep what they have, which is quick
  Phase phase = Phase::Running;
  bool keeps_escape_tree = false;  // a full routing is made around the previous plan's
};

}  // namespace osmlash
