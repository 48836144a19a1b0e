#include "plugin/routing/state_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "base/files.h"
#include "engine/stored_baseline.h"

namespace osmlash {
namespace {

// Oldest first.
std::set<std::pair<std::filesystem::file_time_type, std::filesystem::path>> routing_files_in(
    const std::filesystem::path& folder) {
  std::set<std::pair<std::filesystem::file_time_type, std::filesystem::path>> files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("osmlash-routing") && name.ends_with(".cbor") &&
        entry.is_regular_file(ignored)) {
      files.emplace(entry.last_write_time(ignored), entry.path());
    }
  }
  return files;
}

std::vector<Guid> switches_in_sight(osm_opensm_t& osm) {
  const SubnetLock lock(osm);
  std::vector<Guid> guids;
  for (const osm_switch_t* sw : items_of<osm_switch_t>(osm.subn.sw_guid_tbl))
    guids.push_back(Guid{cl_ntoh64(sw->p_node->node_info.node_guid)});
  return guids;
}

// A file of the wrong size is not read, since that can hold routing up for seconds.
StateDocument read_state(const std::filesystem::path& file) {
  std::string start(max_stored_header_bytes, '\0');
  if (std::ifstream stream(file, std::ios::binary); stream) {
    stream.read(start.data(), std::ssize(start));
    require_stored_size(start, std::filesystem::file_size(file));
  }
  return decode_state(read_file(file, limits::max_state_bytes));
}

std::filesystem::path own_routing_file(const Daemon& daemon) {
  return daemon.cache_file("osmlash-routing.cbor");
}

}  // namespace

void store_state(const Daemon& daemon, const StateDocument& document) {
  write_file_atomically(own_routing_file(daemon), encode(document));
}

std::shared_ptr<const StateDocument> load_state(const Daemon& daemon) {
  const std::vector<Guid> switches = switches_in_sight(daemon.osm);
  std::shared_ptr<const StateDocument> newest;
  std::string source;
  bool own_is_foreign = false;
  for (const auto& [time, file] : routing_files_in(daemon.cache_dir())) {
    try {
      StateDocument stored = read_state(file);
      if (!shares_a_switch(stored, switches)) {
        own_is_foreign = own_is_foreign || (file == own_routing_file(daemon) && !switches.empty());
      } else if (!newest || stored.generation >= newest->generation) {
        newest = std::make_shared<const StateDocument>(std::move(stored));
        source = file.filename();
      }
    } catch (const std::exception& problem) {
      daemon.warn(fmt::format("ignoring {}: {}", file.string(), problem.what()));
    }
  }
  if (own_is_foreign) {
    daemon.info(fmt::format("{} is of another subnet, and is set aside",
                            own_routing_file(daemon).filename().string()));
    std::error_code ignored;
    std::filesystem::rename(own_routing_file(daemon),
                            daemon.cache_file("osmlash-routing-earlier.cbor"), ignored);
  }
  if (newest) {
    daemon.info(newest->baseline ? "starting from the state stored in " + source
                                 : source + " is of version 1, and holds no routes");
  }
  return newest;
}

}  // namespace osmlash
