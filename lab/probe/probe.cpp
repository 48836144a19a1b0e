// An event plugin for the demo and the benchmark. After each sweep it judges the tables in force,
// whichever engine made them, and adds a line to probe.json in OpenSM's working folder.
#include <atomic>
#include <bit>
#include <fstream>
#include <memory>
#include <nlohmann/json.hpp>

#include "fabric/host_order.h"
#include "lab/probe/stopwatch.h"
#include "lab/probe/tables_in_force.h"
#include "plugin/opensm/snapshot.h"
#include "verify/bandwidth.h"
#include "verify/checker.h"
#include "verify/metrics.h"

namespace osmlash::probe {
namespace {

struct Routing {
  explicit Routing(osm_opensm_t& osm)
      : snapshot(take_snapshot(osm)),
        graph(snapshot.fabric),
        tables(tables_in_force(osm, snapshot, graph)) {}

  Snapshot snapshot;
  SwitchGraph graph;
  Tables tables;
};

struct Probe {
  osm_opensm_t& osm;
  bool attached = false;
  std::unique_ptr<Routing> previous;
  std::atomic<Clock::time_point> last_table_written;  // set on the threads that receive answers
};

struct Changes {
  double all = 0;
  double changed = 0;

  void count(bool differs) {
    all += 1;
    changed += differs ? 1 : 0;
  }
  double percent() const { return all == 0 ? 0 : 100 * changed / all; }
};

// The two routings have the same switches and LIDs.
void add_changes(nlohmann::json& record, const SwitchGraph& graph, const Tables& before,
                 const Tables& after) {
  Changes entries;
  Changes sls;
  for (const Endpoint& target : graph.endpoints) {
    const Lid lid = target.base_lid;
    for (const SwitchId sw : graph.switches.ids()) {
      entries.count(before.forwarding.at(sw, lid) != after.forwarding.at(sw, lid));
    }
    for (const Endpoint& source : graph.endpoints) {
      if (!source.is_host() || !target.is_host() || &source == &target) continue;
      const Lid from = source.base_lid;
      sls.count(before.path_sls.at(from, lid) != after.path_sls.at(from, lid));
    }
  }
  record["entries_changed"] = entries.percent();
  record["sls_changed"] = sls.percent();
}

void add_verdicts(nlohmann::json& record, const Routing& routing) {
  const auto judge = [&](const Traffic& traffic) {
    return check(routing.snapshot.fabric, routing.graph, routing.tables, traffic);
  };
  const Verdict all = judge({.with_multicast = false});
  Traffic between_hosts{.with_replies = false, .with_switches = false, .with_multicast = false};
  const Verdict asking = judge(between_hosts);
  between_hosts.on_path_sl = false;
  between_hosts.unasked_sls = 1;
  record["vls"] = std::popcount(asking.vls_used);
  record["lost_pairs"] = all.lost_pairs;
  record["loop_hosts"] = !asking.loop.empty();
  record["loop_all"] = !all.loop.empty();
  record["loop_sl0"] = !judge(between_hosts).loop.empty();
}

void record_sweep(Probe& probe) {
  osm_opensm_t& osm = probe.osm;
  const SubnetLock lock(osm);
  auto routing = std::make_unique<Routing>(osm);
  const SwitchGraph& graph = routing->graph;
  const Cost cost = take_cost();
  const Metrics metrics = measure(graph, routing->tables);
  const JobGroups everyone{hosts_by_name(routing->snapshot.fabric, graph)};
  const Collectives collectives =
      measure_collectives(graph, routing->tables.forwarding, {&everyone, 1});
  nlohmann::json record = {
      {"engine", osm.routing_engine_used != nullptr ? osm.routing_engine_used->name : "none"},
      {"switches", graph.switches.size()},
      {"hosts", graph.host_count},
      {"seconds", cost.seconds},
      {"mib", cost.mib},
      {"packets", std::int32_t{osm.stats.qp0_mads_sent}},
      {"bandwidth", metrics.bandwidth},
      {"shift", collectives.shift.share},
      {"max_load", metrics.max_load},
      {"stretch", metrics.stretch}};
  const Clock::time_point written = probe.last_table_written;
  if (cost.seconds > 0 && written > cost.started) {
    record["seconds_until_written"] = std::chrono::duration<double>(written - cost.started).count();
  }
  add_verdicts(record, *routing);
  if (probe.previous && probe.previous->graph.switches.size() == graph.switches.size() &&
      probe.previous->graph.lid_limit == graph.lid_limit) {
    add_changes(record, graph, probe.previous->tables, routing->tables);
  }
  probe.previous = std::move(routing);
  std::ofstream("probe.json", std::ios::app) << record.dump() + '\n';
}

void report(void* context, osm_epi_event_id_t event, void* data) noexcept {
  Probe& probe = *static_cast<Probe*>(context);
  try {
    // By now osmlash has put its callbacks in place.
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_DONE && !std::exchange(probe.attached, true)) {
      attach_stopwatch(probe.osm);
    }
    if (event == OSM_EVENT_ID_LFT_CHANGE &&
        static_cast<const osm_epi_lft_change_event_t*>(data)->flags == LFT_CHANGED_BLOCK) {
      probe.last_table_written = Clock::now();
    }
    if (event == OSM_EVENT_ID_SUBNET_UP) record_sweep(probe);
  } catch (const std::exception& problem) {
    osm_log(&probe.osm.log, OSM_LOG_ERROR, "probe: %s\n", problem.what());
  }
}

void* create(osm_opensm_t* osm) noexcept { return new (std::nothrow) Probe{*osm, false, {}, {}}; }
void destroy(void* probe) noexcept { delete static_cast<Probe*>(probe); }

}  // namespace
}  // namespace osmlash::probe

extern "C" {
__attribute__((visibility("default"))) osm_event_plugin_t osm_event_plugin = {
    OSM_VERSION, osmlash::probe::create, osmlash::probe::destroy, osmlash::probe::report};
}
