// Takes the place of OpenSM's LASH engine. OpenSM refuses a second engine of that name, so this
// replaces the callbacks of its own, once the engine list exists.
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "fabric/avoid.h"
#include "plugin/maintenance/control.h"
#include "plugin/maintenance/rebalance.h"
#include "plugin/routing/job_watcher.h"
#include "plugin/routing/lane_sender.h"
#include "plugin/routing/lost_settings.h"
#include "plugin/routing/plan_keeper.h"
#include "plugin/routing/plan_log.h"
#include "plugin/routing/publish.h"
#include "plugin/routing/qos_bypass.h"
#include "plugin/routing/request.h"
#include "plugin/routing/routable_fabric.h"
#include "plugin/routing/schedule_sender.h"
#include "plugin/routing/tree_files.h"
#include "plugin/status/status_writer.h"

namespace osmlash {
namespace {

constexpr const char* routing_failed =
    "routing failed, so nothing is sent: the last good routing stays in force, without the changes "
    "since";

// OpenSM clears a block in its cache when it sends it, and fills it from the answer.
bool holds_its_routes(const osm_switch_t& sw) {
  const std::size_t count = sw.max_lid_ho + std::size_t{1};
  return std::equal(sw.new_lft, sw.new_lft + count, sw.lft) ||
         std::equal(sw.new_lft, sw.new_lft + count, sw.lft,
                    [](auto wanted, auto held) { return wanted == held || wanted == OSM_NO_PATH; });
}

class LashEngine final : public Feature {
 public:
  explicit LashEngine(const Daemon& daemon)
      : daemon_(daemon),
        keeper_(daemon),
        smps_(daemon.osm),
        missing_(daemon),
        lanes_(daemon.osm, smps_, missing_),
        maintenance_(daemon),
        control_(make_control(daemon, maintenance_)),
        status_(daemon, [this] { return routing_status(); }) {}

  void on_event(osm_epi_event_id_t event) override {
    if (qos_bypass_.is_on()) {
      const SubnetLock lock(daemon_.osm);
      qos_bypass_.end(daemon_.osm.subn);
    }
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_START) start_sweep();
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_DONE) {
      discovered_ = true;
      maintenance_.after_discovery();
      jobs_.follow(daemon_.options.jobs);
      smps_.start_sweep();
      if (last_resort_ != nullptr) held_.read_unknown();
    }
    if (event == OSM_EVENT_ID_UCAST_ROUTING_DONE) finish_routing();
    if (event == OSM_EVENT_ID_SUBNET_UP) {
      was_master_ = true;
      missing_.ask_for_retry();
      if (schedule_.has_freed_cable()) daemon_.reroutes.ask();
    }
    status_.on_event(event);
    // Last, so that a command that has waited for this sweep finds the status files current.
    if (event == OSM_EVENT_ID_SUBNET_UP) {
      maintenance_.after_sweep(plan_in_force() != nullptr, describe(missing_.devices()));
      if (std::exchange(adopted_, false)) log_gain_of_rebalance(daemon_, *keeper_.share());
    }
  }

 private:
  static LashEngine& self(void* context) { return *static_cast<LashEngine*>(context); }

  // Null while another engine routes.
  const Plan* plan_in_force() const {
    const osm_routing_engine* used = daemon_.osm.routing_engine_used;
    const bool ours = used != nullptr && used->context == this;
    return ours && cl_qmap_count(&daemon_.osm.subn.sw_guid_tbl) > 0 ? keeper_.current() : nullptr;
  }

  RoutingStatus routing_status() const {
    RoutingStatus status{plan_in_force() != nullptr ? keeper_.share() : nullptr,
                         warnings_,
                         describe(missing_.devices()),
                         missing_.devices(),
                         maintenance_.view().upkeep,
                         jobs_.problem()};
    if (failed_) status.errors.emplace_back(routing_failed);
    return status;
  }

  void start_sweep() {
    osm_opensm_t& osm = daemon_.osm;
    const SubnetLock lock(osm);
    for (auto* engine = osm.routing_engine_list; engine != nullptr; engine = engine->next) {
      if (engine->type == OSM_ROUTING_ENGINE_TYPE_LASH && engine->context != this)
        take_over(*engine);
    }
    // The cache of -A would publish tables that we have not checked. Repair serves its purpose.
    if (plan_in_force() != nullptr) osm_ucast_cache_invalidate(&osm.sm.ucast_mgr);
  }

  void take_over(osm_routing_engine& engine) {
    if (engine.destroy != nullptr) engine.destroy(engine.context);
    engine.destroy = nullptr;
    engine.context = this;
    // The next callback fills the hop tables too. A positive result would bring in minhop's.
    engine.build_lid_matrices = [](void*) { return 0; };
    engine.ucast_build_fwd_tables = [](void* context) { return self(context).route() ? 0 : -1; };
    engine.ucast_dump_tables = nullptr;
    engine.path_sl = path_sl;
    engine.mcast_build_stree = build_multicast_tree;
    if (last_resort_ == nullptr) add_last_resort(engine);
  }

  // One more entry, behind the engines that the operator named. OpenSM frees it.
  void add_last_resort(osm_routing_engine& ours) {
    last_resort_ = static_cast<osm_routing_engine*>(std::malloc(sizeof ours));
    if (last_resort_ == nullptr) throw std::bad_alloc();
    *last_resort_ = ours;
    last_resort_->next = nullptr;
    last_resort_->ucast_build_fwd_tables = [](void* context) {
      self(context).keep_last_good_routing();
      return -1;
    };
    osm_routing_engine* last = &ours;
    while (last->next != nullptr) last = last->next;
    last->next = last_resort_;
  }

  bool route() noexcept {
    osm_opensm_t& osm = daemon_.osm;
    if (osm.subn.first_time_master_sweep != 0 && std::exchange(was_master_, false)) {
      keeper_.distrust();
      switches_hold_plan_ = false;
    }
    // A routing that follows neither a discovery nor a feature's wish is the console's "reroute".
    const bool wished = daemon_.reroutes.take();
    is_heavy_ = std::exchange(discovered_, false);
    const bool rebalance = !is_heavy_ && !wished;
    failed_ = !daemon_.guarded("routing", [&] { make_next_plan(rebalance); });
    if (failed_) {
      // The switches' old tables are a better fallback than minhop's, which can deadlock.
      osm.no_fallback_routing_engine = TRUE;
      lanes_.forget();
      daemon_.guarded("reporting that", [&] {
        status_.note_failed_sweep(routing_failed);
        maintenance_.after_failure(routing_failed);
      });
      return false;
    }
    adopted_ = keeper_.current()->diagnostics.method == Method::Adopt;
    daemon_.guarded("preparing the sweep", [&] {
      if (osm.subn.opt.qos != FALSE) qos_bypass_.begin(osm.subn);
    });
    daemon_.guarded("naming what changed", [&] { maintenance_.after_routing(keeper_.share()); });
    return true;
  }

  void make_next_plan(bool rebalance) {
    osm_subn_t& subnet = daemon_.osm.subn;
    Snapshot snapshot = routable_snapshot(daemon_.osm);
    const RoutedFabric seen(std::move(snapshot.fabric));
    require_routable_size(seen.graph);
    PlanRequest request = current_request(daemon_);
    request.jobs = jobs_.jobs_in(seen.fabric);
    request.avoided = maintenance_.cables_to_avoid(seen.fabric, snapshot.unhealthy);
    if (std::vector<PortRef> suspects = schedule_.stuck_cables(seen); !suspects.empty()) {
      suspects.insert(suspects.end(), request.avoided.begin(), request.avoided.end());
      request.avoided = avoidable_cables(seen.fabric, suspects);
    }
    file_problems_.clear();
    request.tree = read_tree_files(subnet.opt, file_problems_);
    rebalance = maintenance_.take_rebalance() || rebalance;
    rebalance = take_rebalance_file(daemon_) || rebalance;
    const Plan* plan = keeper_.current();
    rebalance = rebalance || (plan != nullptr && options_need_rebalance(*plan, request));

    const HeldTables::Entries held = held_.entries(seen.graph);
    keeper_.route(seen, request, held, rebalance, [&](const Plan& next, UpdateSchedule schedule) {
      // Only dumps and MultiPathRecords read them, so running traffic gets its
      // batches first.
      hops_are_due_ = !schedule.batches.empty();
      if (!hops_are_due_) publish_hops(subnet, next.graph, thread_count(request));
      schedule_.prepare(next, std::move(schedule), held.forwarding ? &*held.forwarding : nullptr);
    });
    held_.forget_answers();
  }

  // The entry still reports failure, so that the sweep ends and sends nothing. But OpenSM asks the
  // engine that it finds in use for SLs and multicast trees.
  void keep_last_good_routing() noexcept {
    if (!switches_hold_plan_) return;
    osm_opensm_t& osm = daemon_.osm;
    osm.routing_engine_used = last_resort_;
    osm.subn.subnet_initialization_error = TRUE;
    daemon_.guarded("restoring the tables", [&] { restore_tables(osm.subn, *keeper_.current()); });
    daemon_.error(routing_failed);
  }

  void finish_routing() {
    const Plan* plan = plan_in_force();
    switches_hold_plan_ = plan != nullptr;
    if (plan == nullptr) {
      lanes_.forget();
      missing_.conclude();
      return;
    }
    smps_.start_sweep();
    if (!daemon_.guarded("sending tables", [&] { send_tables(*plan); })) {
      daemon_.osm.subn.subnet_initialization_error = TRUE;
    }
    keeper_.store();
    const SubnetLock lock(daemon_.osm);
    if (std::exchange(hops_are_due_, false)) {
      daemon_.guarded("filling the hop tables", [&] {
        publish_hops(daemon_.osm.subn, plan->graph, thread_count(plan->request));
      });
    }
    for (const osm_switch_t* sw : items_of<osm_switch_t>(daemon_.osm.subn.sw_guid_tbl)) {
      if (holds_its_routes(*sw)) continue;
      missing_.add(*sw->p_node, TableKind::Forwarding);
      held_.doubt(Guid{cl_ntoh64(sw->p_node->node_info.node_guid)});
    }
    missing_.conclude();
    maintenance_.after_tables();
    renew_warnings(*plan);
  }

  void send_tables(const Plan& plan) {
    if (!schedule_.carry_out(plan, [&] { lanes_.send(plan); })) {
      daemon_.warn(
          "a switch did not do its part, so the rest of the update waits for the next sweep");
      return;
    }
    // Without a heavy sweep OpenSM leaves multicast alone.
    if (keeper_.note_sent() && !is_heavy_) schedule_.renew_multicast();
  }

  // Each is logged when it first applies.
  void renew_warnings(const Plan& plan) {
    std::vector<std::string> now = describe_lost_settings(daemon_.osm.subn, plan);
    now.insert(now.end(), file_problems_.begin(), file_problems_.end());
    for (const std::string& warning : now) {
      if (std::ranges::count(warnings_, warning) == 0) daemon_.warn(warning);
    }
    warnings_ = std::move(now);
  }

  // Many threads call this at once. It must answer for LIDs that are not routed yet, too.
  static std::uint8_t path_sl(void* context, std::uint8_t hint, ib_net16_t source,
                              ib_net16_t destination) noexcept {
    const Plan* plan = self(context).keeper_.current();
    if (plan == nullptr || (plan->layer_count == 1 && hint != 0)) return hint;
    return raw(plan->tables.path_sls.at(Lid{cl_ntoh16(source)}, Lid{cl_ntoh16(destination)}));
  }

  static ib_api_status_t build_multicast_tree(void* context, osm_mgrp_box_t* groups) noexcept {
    const LashEngine& engine = self(context);
    const Plan* plan = engine.keeper_.current();
    const bool built = plan != nullptr && engine.daemon_.guarded("multicast routing", [&] {
      publish_multicast(engine.daemon_.osm, *plan, engine.schedule_.multicast_trees(*plan),
                        *groups);
    });
    return built ? IB_SUCCESS : IB_ERROR;
  }

  const Daemon& daemon_;
  PlanKeeper keeper_;
  JobWatcher jobs_{daemon_};
  SmpSender smps_;
  MissingTables missing_;
  LaneSender lanes_;
  HeldTables held_{daemon_.osm, smps_};
  ScheduleSender schedule_{daemon_.osm, smps_};
  QosBypass qos_bypass_;
  Maintenance maintenance_;
  std::unique_ptr<SocketServer> control_;
  StatusWriter status_;
  osm_routing_engine* last_resort_ = nullptr;
  std::vector<std::string> warnings_;
  std::vector<std::string> file_problems_;
  bool is_heavy_ = false;
  bool hops_are_due_ = false;
  bool adopted_ = false;
  bool switches_hold_plan_ = false;
  bool failed_ = false;
  bool discovered_ = false;
  bool was_master_ = false;
};

}  // namespace

std::unique_ptr<Feature> make_lash_engine(const Daemon& daemon) {
  return std::make_unique<LashEngine>(daemon);
}

}  // namespace osmlash
