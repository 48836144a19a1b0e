// Keeps the plugin's options current. OpenSM reads opensm.conf again for every heavy sweep, which
// is all that SIGHUP asks for, but it skips event_plugin_options.
#include <fmt/core.h>

#include <algorithm>

#include "base/watched_file.h"
#include "plugin/opensm/feature.h"

namespace osmlash {
namespace {

class OptionReader final : public Feature {
 public:
  explicit OptionReader(Daemon& daemon) : daemon_(daemon) {
    const char* words = daemon.osm.subn.opt.event_plugin_options;
    const ParsedOptions parsed = parse_options(words != nullptr ? words : "");
    daemon.options = parsed.options;
    values_ = parsed.values;
    complain(parsed.complaints);
  }

  // A SIGHUP during discovery makes OpenSM start over without a second HEAVY_SWEEP_START.
  void on_event(osm_epi_event_id_t event) override {
    if (event != OSM_EVENT_ID_HEAVY_SWEEP_START && event != OSM_EVENT_ID_HEAVY_SWEEP_DONE) return;
    const char* path = daemon_.osm.subn.opt.config_file;
    if (path == nullptr) return;
    file_.follow(path);
    const WatchedFile::Content conf = file_.content();
    if (const auto words = plugin_options_in(conf.text)) {
      adopt(parse_options(*words, values_));
    } else {
      const std::string cause =
          conf.problem.empty() ? fmt::format("{} no longer loads osmlash", path) : conf.problem;
      complain({cause + "; the options in force stay"});
    }
  }

 private:
  void adopt(ParsedOptions parsed) {
    // Its thread reserves LIDs before OpenSM numbers the fabric.
    if (parsed.options.loopback != daemon_.options.loopback) {
      parsed.complaints.emplace_back("the change of osmlash.loopback needs a restart of opensm");
      parsed.options.loopback = daemon_.options.loopback;
    }
    complain(std::move(parsed.complaints));
    parsed.values.erase("loopback");
    values_.erase("loopback");
    for (const auto& [key, value] : parsed.values) {
      const auto old = values_.find(key);
      if (old != values_.end() && old->second == value) continue;
      daemon_.info(fmt::format("osmlash.{} is now {}", key, value));
    }
    for (const auto& [key, value] : values_) {
      if (parsed.values.contains(key)) continue;
      daemon_.info(fmt::format("osmlash.{} is back at its default", key));
    }
    values_ = std::move(parsed.values);
    const SubnetLock lock(daemon_.osm);
    daemon_.options = std::move(parsed.options);
  }

  void complain(std::vector<std::string> complaints) {
    for (const std::string& complaint : complaints) {
      if (std::ranges::count(complaints_, complaint) == 0) daemon_.error(complaint);
    }
    complaints_ = std::move(complaints);
  }

  Daemon& daemon_;
  WatchedFile file_{limits::max_conf_bytes};
  OptionValues values_;
  std::vector<std::string> complaints_;  // those that are logged
};

}  // namespace

std::unique_ptr<Feature> make_option_reader(Daemon& daemon) {
  return std::make_unique<OptionReader>(daemon);
}

}  // namespace osmlash
