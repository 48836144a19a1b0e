#include "plugin/routing/plan_keeper.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/files.h"
#include "base/parallel.h"
#include "plugin/opensm/snapshot.h"
#include "plugin/routing/publish.h"
#include "plugin/routing/request.h"
#include "routing/matching.h"

namespace osmlash {
namespace {

constexpr const char* state_file = "osmlash-routing.cbor";
constexpr const char* rebalance_file = "osmlash-rebalance";

// A switch without SL2VL tables can offer routing only one VL.
Fabric routable_fabric(osm_opensm_t& osm) {
  Snapshot snapshot = take_snapshot(osm);
  for (const NodeId id : snapshot.nodes.ids()) {
    Node& node = snapshot.fabric.nodes[id];
    const osm_physp_t* management = node.is_switch() ? snapshot.physp({id, {}}) : nullptr;
    if (management == nullptr || management->port_info.base_lid == 0) continue;
    if ((management->port_info.capability_mask & IB_PORT_CAP_HAS_SL_MAP) != 0) continue;
    for (Port& port : node.ports) port.data_vls = 1;
  }
  return std::move(snapshot.fabric);
}

}  // namespace

void PlanKeeper::route(bool rebalance) {
  const auto start = std::chrono::steady_clock::now();
  osm_opensm_t& osm = daemon_.osm;
  rebalance = takes_rebalance_request() || rebalance;
  const Plan* previous = trusted_ && !rebalance ? plan_.get() : nullptr;
  const std::optional<StoredPlan> stored = trusted_ || rebalance ? std::nullopt : load();
  const PlanRequest request = current_request(daemon_);
  auto plan = std::make_unique<Plan>(routable_fabric(osm));

  const auto complete = [&] {
    if (!stored) {
      complete_plan(*plan, request, previous);
    } else if (resume_plan(*plan, request, *stored)) {
      daemon_.info(fmt::format("keeping the SLs stored in {}", state_file));
    }
  };
  // New hop tables are larger than all our data, so they wait for the memory that routing frees.
  const std::size_t threads = plan_ ? std::min(thread_count(request), 2U) : 1;
  run_in_parallel(threads, [&](std::size_t thread) {
    if (thread == 0) complete();
    if (thread + 1 == threads) publish_hops(osm.subn, plan->graph, plan->distances);
  });
  publish_forwarding(osm.subn, *plan);
  plan->seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  const bool recabled =
      previous == nullptr || !Matching(plan->graph, previous->graph).same_cabling();
  report(*plan, !recabled);
  unstored_ = unstored_ || recabled || !plan->repaired ||
              (plan->layer_count > 1 && plan->moved_entries + plan->added_entries > 0);
  plan_ = std::move(plan);
  trusted_ = true;
}

bool PlanKeeper::takes_rebalance_request() const {
  std::error_code ignored;
  return std::filesystem::remove(daemon_.cache_dir() / rebalance_file, ignored);
}

std::optional<StoredPlan> PlanKeeper::load() const {
  const std::filesystem::path path = daemon_.cache_dir() / state_file;
  try {
    if (!std::filesystem::is_regular_file(path)) return std::nullopt;
    return decode_plan(read_file(path, limits::max_state_bytes));
  } catch (const std::exception& problem) {
    daemon_.warn(fmt::format("ignoring {}: {}", path.string(), problem.what()));
    return std::nullopt;
  }
}

void PlanKeeper::store() {
  if (!plan_ || !unstored_ || plan_->makeshift) return;
  try {
    write_file_atomically(daemon_.cache_dir() / state_file,
                          encode_plan(*plan_, current_request(daemon_)));
    unstored_ = store_failed_ = false;
  } catch (const std::exception& problem) {
    if (std::exchange(store_failed_, true)) return;
    daemon_.warn(fmt::format("{}; a restart may change SLs", problem.what()));
  }
}

// What the last plan has already said is not said again.
void PlanKeeper::report(const Plan& plan, bool same_cabling) const {
  for (const std::string& error : plan.errors) daemon_.error(error);
  for (const std::string& warning : plan.warnings) {
    if (!plan_ || std::ranges::count(plan_->warnings, warning) == 0) daemon_.warn(warning);
  }
  const char* verb = "routed";
  if (plan.repaired) verb = same_cabling && plan.moved_entries == 0 ? "kept" : "repaired";
  daemon_.info(fmt::format(
      "{} {} switches and {} hosts on {} VLs, {} SLs ({}) in {:.3f} s{}", verb,
      plan.graph.switches.size(), plan.graph.host_count, plan.vl_count, plan.layer_count,
      name_of(plan.layer_count > 1 ? Clients::PathSl : Clients::AnySl), plan.seconds,
      plan.moved_entries > 0 ? fmt::format(", moving {} entries", plan.moved_entries) : ""));
  if (plan.rebalance_advised && !(plan_ && plan_->rebalance_advised)) {
    daemon_.warn(fmt::format(
        "much has changed since the last full routing, and a rebalance is worth it; it moves most "
        "routes{}. To ask for one, create {} and send opensm SIGHUP",
        plan.layer_count > 1 ? " and changes SLs" : "",
        (daemon_.cache_dir() / rebalance_file).string()));
  }
}

}  // namespace osmlash
