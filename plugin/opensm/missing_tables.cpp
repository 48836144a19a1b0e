#include "plugin/opensm/missing_tables.h"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace osmlash {
namespace {

std::string sentence_on(Guid guid, const LackingDevice& device) {
  return fmt::format(
      "\"{}\" ({:#018x}) {} its {} tables; until it has them, traffic through it can be lost or "
      "deadlock",
      device.name, raw(guid), device.refused ? "refused" : "did not take",
      fmt::join(device.table_names(), " and "));
}

}  // namespace

std::string_view name_of(TableKind kind) {
  constexpr std::array names{"forwarding", "sl2vl", "arbitration"};
  return names.at(static_cast<unsigned>(kind));
}

std::vector<std::string_view> LackingDevice::table_names() const {
  std::vector<std::string_view> names;
  for (const TableKind kind : tables) names.push_back(name_of(kind));
  return names;
}

std::vector<std::string> describe(const LackingDevices& devices) {
  std::vector<std::string> sentences;
  for (const auto& [guid, device] : devices) {
    if (sentences.size() == limits::max_examples) {
      sentences.push_back(fmt::format("{} more devices lack tables; the status files name them",
                                      devices.size() - sentences.size()));
      break;
    }
    sentences.push_back(sentence_on(guid, device));
  }
  return sentences;
}

void MissingTables::add(const osm_node_t& node, TableKind kind, bool refused) {
  LackingDevice& device = found_[Guid{cl_ntoh64(node.node_info.node_guid)}];
  device.name = node.print_desc != nullptr ? node.print_desc : "";
  device.tables.insert(kind);
  device.refused = device.refused || refused;
}

void MissingTables::conclude() {
  const LackingDevices before = std::exchange(devices_, std::exchange(found_, {}));
  failed_sweeps_ = devices_.empty() ? 0 : failed_sweeps_ + 1;
  // A device that always refuses must not keep the subnet in error for ever.
  if (failed_sweeps_ > 0 && failed_sweeps_ <= limits::table_retry_sweeps) {
    daemon_.osm.subn.subnet_initialization_error = TRUE;
  }
  for (const auto& [guid, device] : before) {
    if (devices_.contains(guid)) continue;
    daemon_.info(fmt::format("\"{}\" ({:#018x}) no longer lacks tables, or has left the subnet",
                             device.name, raw(guid)));
  }
  // Each is named once, and the first few at every sweep.
  std::size_t count = 0;
  for (const auto& [guid, device] : devices_) {
    if (++count > limits::max_examples && !before.contains(guid)) {
      daemon_.error(sentence_on(guid, device));
    }
  }
  for (const std::string& sentence : describe(devices_)) daemon_.error(sentence);
}

void MissingTables::ask_for_retry() const {
  if (!devices_.empty()) daemon_.osm.subn.force_heavy_sweep = TRUE;
}

}  // namespace osmlash
