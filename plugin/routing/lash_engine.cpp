// Takes the place of OpenSM's LASH engine, and translates OpenSM's sweeps into the controller's
// events. OpenSM refuses a second engine of that name, so this replaces the callbacks of its own,
// once the engine list exists.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "plugin/routing/controller_host.h"
#include "plugin/routing/fabric_work.h"
#include "plugin/routing/lost_settings.h"
#include "plugin/routing/publish.h"
#include "plugin/routing/request.h"
#include "plugin/routing/subnet_reader.h"
#include "plugin/routing/table_bypass.h"
#include "plugin/routing/tree_files.h"
#include "plugin/status/status_writer.h"

namespace osmlash {
namespace {

// Whether osmlash-rebalance was in the cache folder. It is removed, or else the log says why not.
bool take_rebalance_file(const Daemon& daemon) {
  const std::filesystem::path file = daemon.cache_file("osmlash-rebalance");
  std::error_code failure;
  if (!exists(symlink_status(file, failure))) return false;
  if (remove(file, failure)) return true;
  // It would ask again at every sweep.
  daemon.warn(fmt::format("no rebalance, since {} cannot be removed: {}", file.string(),
                          failure.message()));
  return false;
}

class LashEngine final : public Feature {
 public:
  explicit LashEngine(const Daemon& daemon) : daemon_(daemon) {}

  void on_event(osm_epi_event_id_t event) override {
    {
      const SubnetLock lock(osm_);
      bypass_.end(osm_.subn);
    }
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_START) start_sweep();
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_DONE) end_discovery();
    if (event == OSM_EVENT_ID_UCAST_ROUTING_DONE) send_tables();
    const bool is_over = event == OSM_EVENT_ID_SUBNET_UP ||
                         (event == OSM_EVENT_ID_UCAST_ROUTING_DONE && cause_ > SweepCause::Fault);
    if (is_over) end_sweep();
    status_.on_event(event);
    // Last, so that a command that has waited for this sweep finds the status files current.
    if (is_over) host_.handle(OutcomeReported{osm_.subn.subnet_initialization_error != FALSE});
  }

  void on_counters(const osm_epi_pe_event_t& reading) override { host_.counters().add(reading); }

 private:
  static LashEngine& self(void* context) { return *static_cast<LashEngine*>(context); }

  bool is_in_charge() const {
    const osm_routing_engine* used = osm_.routing_engine_used;
    return used != nullptr && used->context == this && cl_qmap_count(&osm_.subn.sw_guid_tbl) > 0;
  }

  RoutingStatus routing_status() {
    RoutingStatus status = host_.status();
    if (!is_in_charge()) status.plan = nullptr;
    status.warnings.insert(status.warnings.end(), warnings_.begin(), warnings_.end());
    return status;
  }

  void start_sweep() {
    const SubnetLock lock(osm_);
    for (auto* engine = osm_.routing_engine_list; engine != nullptr; engine = engine->next) {
      if (engine->type == OSM_ROUTING_ENGINE_TYPE_LASH && engine->context != this)
        take_over(*engine);
    }
    // The cache of -A would publish tables that we have not checked. Repair serves its purpose.
    if (is_in_charge()) osm_ucast_cache_invalidate(&osm_.sm.ucast_mgr);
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
    if (last_resort_ != nullptr) return;
    add_last_resort(engine);
    if (osm_.no_fallback_routing_engine != FALSE) {
      daemon_.info(
          "OpenSM's line \"Failed to setup routing engine 'no_fallback'\" is harmless: that "
          "word is no engine, and it is in force");
    }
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

  // After the master's death, OpenSM sets first_time_master_sweep only later.
  void end_discovery() {
    const osm_subn_t& subnet = osm_.subn;
    if (subnet.coming_out_of_standby != FALSE || subnet.first_time_master_sweep != FALSE ||
        !daemon_.is_master())
      due_ = std::min(due_.value_or(SweepCause::Takeover), SweepCause::Takeover);
    if (!due_) due_ = SweepCause::Fault;
    cause_ = SweepCause::Fault;
    if (last_resort_ != nullptr) host_.read_files(due_ != SweepCause::Fault);
  }

  bool route() noexcept {
    if (daemon_.guarded("routing", [&] { start_update(); })) return true;
    // The switches' old tables are a better fallback than minhop's, which can deadlock.
    osm_.no_fallback_routing_engine = TRUE;
    bypass_.end(osm_.subn);
    note_failure();
    return false;
  }

  void start_update() {
    if (due_ && *due_ <= SweepCause::Takeover) in_effect_ = nullptr;
    Sweep sweep{.subnet = read_subnet(osm_),
                .request = current_request(daemon_),
                .flap_hold = daemon_.options.flap_hold,
                .rebalance = take_rebalance_file(daemon_),
                .now = wall_time()};
    const bool is_our_wish = host_.start_routing(sweep);
    sweep.cause = cause_ = due_.value_or(is_our_wish ? SweepCause::Job : SweepCause::Command);
    file_problems_.clear();
    sweep.request.tree = read_tree_files(osm_.subn.opt, file_problems_);
    seen_.emplace(sweep.subnet.seen.without_tables());
    require_routable_size(seen_->graph);
    const Actions actions = host_.handle(std::move(sweep));
    bypass_.begin(osm_.subn);
    // Only dumps and MultiPathRecords read them, so running traffic gets its batches first.
    hops_are_due_ =
        !actions.publish || !actions.publish->plan->diagnostics.transition.batch_sizes.empty();
    if (!hops_are_due_)
      publish_hops(osm_.subn, seen_->graph, thread_count(actions.publish->plan->request));
    if (actions.publish) in_effect_ = actions.publish;
    due_.reset();
  }

  void note_failure() noexcept {
    daemon_.guarded("reporting that", [&] {
      status_.note_failed_sweep(routing_failed);
      host_.note_failed_routing();
    });
  }

  // The entry still reports failure, so that the sweep ends and sends nothing. But OpenSM asks the
  // engine that it finds in use for SLs and multicast trees.
  void keep_last_good_routing() noexcept {
    if (!in_effect_) return;
    osm_.routing_engine_used = last_resort_;
    osm_.subn.subnet_initialization_error = TRUE;
    daemon_.guarded("restoring the tables",
                    [&] { restore_tables(osm_.subn, in_effect_->plan->graph); });
    daemon_.error(routing_failed);
  }

  void send_tables() {
    if (!is_in_charge()) {
      const SubnetLock lock(osm_);
      in_effect_ = nullptr;
      due_ = SweepCause::Takeover;
      return;
    }
    smps_.start_sweep();
    if (!daemon_.guarded("sending tables", [&] { run_update(); })) {
      osm_.subn.subnet_initialization_error = TRUE;
      note_failure();
    }
    const SubnetLock lock(osm_);
    if (!in_effect_) return;
    const Plan& plan = *in_effect_->plan;
    if (std::exchange(hops_are_due_, false))
      publish_hops(osm_.subn, plan.graph, thread_count(plan.request));
    renew_warnings(plan);
  }

  void run_update() {
    Actions actions;
    do {
      actions = host_.handle(do_work(osm_, smps_, *seen_, std::move(actions)));
      const SubnetLock lock(osm_);
      if (actions.publish) in_effect_ = actions.publish;
      if (actions.sweep_is_in_error) osm_.subn.subnet_initialization_error = TRUE;
    } while (actions.work != Actions::Work::None && osm_exit_flag == 0);
  }

  void end_sweep() {
    const Actions actions =
        host_.handle(is_in_charge() ? SweepEnded{true, read_port_states(osm_, smps_, *seen_)}
                                    : SweepEnded{false});
    if (actions.store && in_effect_->plan->routing.is_fat_tree)
      daemon_.guarded("writing the rank order",
                      [&] { write_rank_order(daemon_, *in_effect_->plan); });
  }

  // Each is logged when it first applies.
  void renew_warnings(const Plan& plan) {
    std::vector<std::string> now = describe_lost_settings(osm_.subn, plan);
    now.insert(now.end(), file_problems_.begin(), file_problems_.end());
    for (const std::string& warning : now) {
      if (std::ranges::count(warnings_, warning) == 0) daemon_.warn(warning);
    }
    warnings_ = std::move(now);
  }

  // Many threads call this at once. It must answer for LIDs that are not routed yet, too.
  static std::uint8_t path_sl(void* context, std::uint8_t hint, ib_net16_t source,
                              ib_net16_t destination) noexcept {
    const InEffect* now = self(context).in_effect_.get();
    if (now == nullptr || !now->sls || (now->sls->group_count == 1 && hint != 0)) return hint;
    return raw(now->sls->at(Lid{cl_ntoh16(source)}, Lid{cl_ntoh16(destination)}));
  }

  static ib_api_status_t build_multicast_tree(void* context, osm_mgrp_box_t* groups) noexcept {
    const LashEngine& engine = self(context);
    const InEffect* now = engine.in_effect_.get();
    const bool built = now != nullptr && engine.daemon_.guarded("multicast routing", [&] {
      publish_multicast(engine.osm_, *now->plan, now->trees, *groups);
    });
    return built ? IB_SUCCESS : IB_ERROR;
  }

  const Daemon& daemon_;
  osm_opensm_t& osm_ = daemon_.osm;
  SmpSender smps_{osm_};
  TableBypass bypass_;
  ControllerHost host_{daemon_};
  StatusWriter status_{daemon_, [this] { return routing_status(); },
                       [this] { return host_.situation(); }};
  osm_routing_engine* last_resort_ = nullptr;
  std::shared_ptr<const InEffect> in_effect_;  // changes only under the subnet's exclusive lock

  std::optional<SweepCause> due_ =
      SweepCause::FirstSweep;  // of the next routing, if it follows a discovery
  SweepCause cause_{};         // of the one under way
  std::optional<RoutedFabric> seen_;
  bool hops_are_due_ = false;
  std::vector<std::string> warnings_;
  std::vector<std::string> file_problems_;
};

}  // namespace

std::unique_ptr<Feature> make_lash_engine(const Daemon& daemon) {
  return std::make_unique<LashEngine>(daemon);
}

}  // namespace osmlash
