// Takes the place of OpenSM's LASH engine. OpenSM refuses a second engine of that name, so this
// replaces the callbacks of its own, once the engine list exists.
#include <utility>

#include "plugin/routing/lane_sender.h"
#include "plugin/routing/plan_keeper.h"
#include "plugin/routing/publish.h"
#include "plugin/status/status_writer.h"

namespace osmlash {
namespace {

class LashEngine final : public Feature {
 public:
  explicit LashEngine(const Daemon& daemon)
      : daemon_(daemon),
        keeper_(daemon),
        sender_(daemon),
        status_(make_status_writer(daemon, [this] { return plan_in_force(); })) {}

  void on_event(osm_epi_event_id_t event) override {
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_START) start_sweep();
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_DONE) discovered_ = true;
    if (event == OSM_EVENT_ID_UCAST_ROUTING_DONE) finish_routing();
    if (event == OSM_EVENT_ID_SUBNET_UP) was_master_ = true;
    status_->on_event(event);
  }

 private:
  static LashEngine& self(void* context) { return *static_cast<LashEngine*>(context); }

  // Null while another engine routes.
  const Plan* plan_in_force() const {
    const osm_routing_engine* used = daemon_.osm.routing_engine_used;
    const bool ours = used != nullptr && used->context == this;
    return ours && cl_qmap_count(&daemon_.osm.subn.sw_guid_tbl) > 0 ? keeper_.current() : nullptr;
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
    entries_.push_back(&engine);
  }

  bool route() noexcept {
    osm_opensm_t& osm = daemon_.osm;
    if (osm.subn.first_time_master_sweep != 0 && std::exchange(was_master_, false)) {
      keeper_.distrust();
    }
    // Routing without a discovery before it is the console's "reroute".
    const bool rebalance = !std::exchange(discovered_, false);
    const bool routed = daemon_.guarded("routing", [&] {
      tables_.reset();
      keeper_.route(rebalance);
      tables_.emplace(*keeper_.current());
      if (rebalance) request_multicast_routing();
    });
    // The switches' old tables are a better fallback than minhop's, which can deadlock.
    if (!routed) osm.no_fallback_routing_engine = TRUE;
    // Without these callbacks OpenSM may set a whole switch with one packet.
    const bool steers = routed && keeper_.current()->lanes.changes_tables();
    for (osm_routing_engine* entry : entries_) {
      entry->update_sl2vl = steers ? update_sl2vl : nullptr;
      entry->update_vlarb = steers ? update_arbitration : nullptr;
    }
    return routed;
  }

  // A "reroute" leaves the multicast trees alone, but the old ones may not suit the new routes.
  void request_multicast_routing() const {
    osm_subn_t& subnet = daemon_.osm.subn;
    for (unsigned mlid = IB_LID_MCAST_START_HO; mlid <= subnet.max_mcast_lid_ho; ++mlid) {
      if (subnet.mboxes[mlid - IB_LID_MCAST_START_HO] == nullptr) continue;
      osm_sm_reroute_mlid(&daemon_.osm.sm, cl_hton16(static_cast<std::uint16_t>(mlid)));
    }
  }

  void finish_routing() {
    const Plan* plan = plan_in_force();
    if (plan == nullptr || !tables_) return;
    sender_.send(*plan, *tables_);
    keeper_.store();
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
      publish_multicast(engine.daemon_.osm, *plan, *groups);
    });
    return built ? IB_SUCCESS : IB_ERROR;
  }

  // With -Q, OpenSM shows these two each table before it sends it.
  static void update_sl2vl(void* context, osm_physp_t* physp, std::uint8_t in, std::uint8_t /*out*/,
                           ib_slvl_table_t* table) noexcept {
    const std::optional<LaneTables>& tables = self(context).tables_;
    if (!tables) return;
    if (const auto port = tables->find(*physp))
      *table = to_wire(tables->sl2vl(*port, PortNumber{in}));
  }

  static void update_arbitration(void* context, osm_physp_t* physp, std::uint8_t /*port*/,
                                 ib_vl_arb_table_t* table, unsigned /*length*/,
                                 unsigned block) noexcept {
    const LashEngine& engine = self(context);
    engine.daemon_.guarded("making an arbitration table", [&] {
      if (!engine.tables_) return;
      if (const auto port = engine.tables_->find(*physp)) {
        *table = engine.tables_->arbitration(*port, *physp, block);
      }
    });
  }

  const Daemon& daemon_;
  PlanKeeper keeper_;
  LaneSender sender_;
  std::unique_ptr<Feature> status_;
  std::optional<LaneTables> tables_;
  std::vector<osm_routing_engine*> entries_;
  bool discovered_ = false;
  bool was_master_ = false;
};

}  // namespace

std::unique_ptr<Feature> make_lash_engine(const Daemon& daemon) {
  return std::make_unique<LashEngine>(daemon);
}

}  // namespace osmlash
