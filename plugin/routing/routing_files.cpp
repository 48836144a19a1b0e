#include "plugin/routing/routing_files.h"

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

bool share_a_switch(const Fabric& one, const Fabric& other) {
  std::set<Guid> switches;
  for (const Node& node : one.nodes) {
    if (node.is_switch()) switches.insert(node.guid);
  }
  return std::ranges::any_of(other.nodes,
                             [&](const Node& node) { return switches.contains(node.guid); });
}

// A file of the wrong size is not read, since that can hold routing up for seconds.
Baseline read_baseline(const std::filesystem::path& file) {
  std::string start(max_stored_header_bytes, '\0');
  if (std::ifstream stream(file, std::ios::binary); stream) {
    stream.read(start.data(), std::ssize(start));
    require_stored_size(start, std::filesystem::file_size(file));
  }
  return decode_baseline(read_file(file, limits::max_state_bytes));
}

std::filesystem::path own_routing_file(const Daemon& daemon) {
  return daemon.cache_file("osmlash-routing.cbor");
}

}  // namespace

void store_baseline(const Daemon& daemon, const Baseline& baseline) {
  write_file_atomically(own_routing_file(daemon), encode_baseline(baseline));
}

StoredRouting load_baseline(const Daemon& daemon, const Fabric& fabric,
                            const PlanRequest& request) {
  std::shared_ptr<const Baseline> newest;
  std::filesystem::path source;
  bool own_is_foreign = false;
  for (const auto& [time, file] : routing_files_in(daemon.cache_dir())) {
    try {
      Baseline stored = read_baseline(file);
      if (share_a_switch(*stored.fabric, fabric)) {
        newest = std::make_shared<const Baseline>(std::move(stored));
        source = file;
      } else if (file == own_routing_file(daemon)) {
        own_is_foreign = true;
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
  if (!newest) return {};
  const std::string name = source.filename();
  if (!suits_options(*newest, request)) {
    daemon.info(fmt::format(
        "ignoring {}: it was made with another osmlash.clients or osmlash.max_vls", name));
    return {nullptr, true};
  }
  if (!has_routes(*newest)) {
    daemon.info(fmt::format("{} is of version 1, and holds no routes", name));
    return {};
  }
  daemon.info(fmt::format("keeping the routes and SLs stored in {}", name));
  return {std::move(newest)};
}

}  // namespace osmlash
