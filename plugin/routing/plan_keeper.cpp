#include "plugin/routing/plan_keeper.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/files.h"
#include "base/parallel.h"
#include "plugin/routing/publish.h"
#include "plugin/routing/request.h"
#include "plugin/routing/routable_fabric.h"
#include "plugin/routing/routing_files.h"
#include "routing/matching.h"

namespace osmlash {
namespace {

constexpr const char* rebalance_file = "osmlash-rebalance";

}  // namespace

void PlanKeeper::route(bool rebalance) {
  const auto start = std::chrono::steady_clock::now();
  osm_opensm_t& osm = daemon_.osm;
  rebalance = takes_rebalance_request() || rebalance;
  const Plan* previous = trusted_ && !rebalance ? plan_.get() : nullptr;
  const PlanRequest request = current_request(daemon_);
  auto plan = std::make_unique<Plan>(routable_fabric(osm));
  const auto found =
      trusted_ || rebalance ? std::nullopt : find_stored_routing(daemon_, plan->fabric);

  const auto complete = [&] {
    if (!found) {
      complete_plan(*plan, request, previous);
    } else if (resume_plan(*plan, request, found->stored)) {
      daemon_.info(fmt::format("keeping the SLs stored in {}", found->file.filename().string()));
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
  return std::filesystem::remove(daemon_.cache_file(rebalance_file), ignored);
}

void PlanKeeper::store() {
  if (!plan_ || !unstored_ || plan_->makeshift) return;
  try {
    write_file_atomically(own_routing_file(daemon_), encode_plan(*plan_, current_request(daemon_)));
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
        daemon_.cache_file(rebalance_file).string()));
  }
}

}  // namespace osmlash
