// The entry points that OpenSM's loader looks for.
#include "plugin/opensm/feature.h"

namespace osmlash {
namespace {

struct Plugin {
  Daemon daemon;
  std::vector<std::unique_ptr<Feature>> features;
};

void* create(osm_opensm_t* osm) noexcept {
  Plugin* plugin = nullptr;
  try {
    plugin = new Plugin{Daemon(*osm), {}};
  } catch (const std::exception&) {
    return nullptr;  // OpenSM logs that
  }
  Daemon& daemon = plugin->daemon;
  daemon.guarded("reading event_plugin_options",
                 [&] { plugin->features.push_back(make_option_reader(daemon)); });
  for (const auto make : {make_partition_guard, make_loopback_keeper, make_lash_engine}) {
    daemon.guarded("starting", [&] {
      if (auto feature = make(daemon)) plugin->features.push_back(std::move(feature));
    });
  }
  daemon.info("version " OSMLASH_VERSION " loaded");
  if (!daemon.instance.suffix().empty()) {
    daemon.guarded("starting", [&] {
      daemon.info("another opensm uses this cache folder, so our file names end in " +
                  daemon.instance.suffix());
    });
  }
  return plugin;
}

void destroy(void* plugin) noexcept { delete static_cast<Plugin*>(plugin); }

// The other events can come from any thread, some with the subnet's lock held.
bool is_sweep_event(osm_epi_event_id_t event) {
  return event == OSM_EVENT_ID_HEAVY_SWEEP_START || event == OSM_EVENT_ID_HEAVY_SWEEP_DONE ||
         event == OSM_EVENT_ID_UCAST_ROUTING_DONE || event == OSM_EVENT_ID_SUBNET_UP ||
         event == OSM_EVENT_ID_STATE_CHANGE;
}

void report(void* context, osm_epi_event_id_t event, void* data) noexcept {
  if (!is_sweep_event(event) && event != OSM_EVENT_ID_PORT_ERRORS) return;
  const Plugin& plugin = *static_cast<Plugin*>(context);
  for (const auto& feature : plugin.features) {
    plugin.daemon.guarded("handling an event", [&] {
      is_sweep_event(event) ? feature->on_event(event)
                            : feature->on_counters(*static_cast<const osm_epi_pe_event_t*>(data));
    });
  }
}

}  // namespace
}  // namespace osmlash

extern "C" {
__attribute__((visibility("default"))) osm_event_plugin_t osm_event_plugin = {
    OSM_VERSION, osmlash::create, osmlash::destroy, osmlash::report};
}
