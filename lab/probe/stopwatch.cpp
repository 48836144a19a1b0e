#include "lab/probe/stopwatch.h"

#include <malloc.h>

#include <fstream>
#include <string>
#include <utility>

namespace osmlash::probe {
namespace {

using Callback = int (*)(void*);

// The callbacks are given the engine's context, not ours, so this has to be global.
struct {
  osm_routing_engine engine{};
  osm_routing_engine fallback{};
  double mib_before = 0;
  Cost cost;
} watch;

double peak_mib() {
  std::ifstream status("/proc/self/status");
  double kib = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kib;
  }
  return kib / 1024;
}

// As OpenSM does it: minhop stands in for a callback that is absent or returns a positive number.
int call(Callback osm_routing_engine::*step, void* context) {
  const int result = watch.engine.*step != nullptr ? (watch.engine.*step)(context) : 1;
  return result > 0 ? (watch.fallback.*step)(watch.fallback.context) : result;
}

int build_hop_tables(void* context) {
  malloc_trim(0);                               // or the engine could reuse freed pages unseen
  std::ofstream("/proc/self/clear_refs") << 5;  // resets the peak
  watch.mib_before = peak_mib();
  watch.cost.started = Clock::now();
  return call(&osm_routing_engine::build_lid_matrices, context);
}

int build_forwarding_tables(void* context) {
  const int result = call(&osm_routing_engine::ucast_build_fwd_tables, context);
  watch.cost.seconds = std::chrono::duration<double>(Clock::now() - watch.cost.started).count();
  watch.cost.mib = peak_mib() - watch.mib_before;
  return result;
}

}  // namespace

void attach_stopwatch(osm_opensm_t& osm) {
  osm_routing_engine& engine =
      osm.routing_engine_list != nullptr ? *osm.routing_engine_list : *osm.default_routing_engine;
  watch.engine = engine;
  watch.fallback = *osm.default_routing_engine;
  engine.build_lid_matrices = build_hop_tables;
  engine.ucast_build_fwd_tables = build_forwarding_tables;
}

Cost take_cost() { return std::exchange(watch.cost, {}); }

}  // namespace osmlash::probe
