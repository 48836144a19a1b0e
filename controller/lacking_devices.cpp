#include "controller/lacking_devices.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "base/limits.h"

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

std::vector<std::string_view> LackingDevice::table_names() const {
  constexpr std::array all{"forwarding", "sl2vl", "arbitration", "multicast"};
  std::vector<std::string_view> names;
  for (const Table table : tables) names.emplace_back(all.at(raw(table)));
  return names;
}

std::vector<std::string> describe(const LackingByGuid& devices) {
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

LackingDevices::Verdict LackingDevices::note(const Subnet& subnet, const Packet& packet,
                                             bool lanes_matter) {
  const Node& node = subnet.seen.fabric.nodes[packet.node];
  const bool is_answered = packet.fate == Fate::Refused || packet.fate == Fate::Taken;
  const bool is_harmless = !node.is_switch() || packet.table == Table::Arbitration ||
                           (packet.table == Table::Sl2Vl && !lanes_matter);
  const bool is_to_blame = is_answered || !subnet.carries_traffic(packet.node) ||
                           devices_.contains(node.guid) || bypassed_.contains(node.guid);
  // A switch that cannot be read lacks nothing once it has been written.
  if (packet.written || !(is_harmless || is_to_blame)) {
    LackingDevice& device = failed_[node.guid];
    device.name = node.name;
    device.tables.insert(packet.table);
    device.refused = device.refused || packet.fate == Fate::Refused;
  }
  if (is_harmless) return Verdict::GoOn;
  if (!is_to_blame) return Verdict::Rediscover;
  return bypassed_[node.guid].insert(packet.table).second ? Verdict::RouteAround : Verdict::GoOn;
}

bool LackingDevices::readmit() {
  return std::erase_if(bypassed_, [&](const auto& sw) { return !failed_.contains(sw.first); }) > 0;
}

std::vector<Notice> LackingDevices::conclude(bool is_complete) {
  const LackingByGuid before = std::exchange(devices_, failed_);
  if (!is_complete) devices_.insert(before.begin(), before.end());
  failed_sweeps_ = devices_.empty() ? 0 : failed_sweeps_ + 1;
  std::vector<Notice> notices;
  for (const auto& [guid, device] : before) {
    if (devices_.contains(guid)) continue;
    notices.push_back(
        {Notice::Level::Info,
         fmt::format("\"{}\" ({:#018x}) no longer lacks tables, or has left the subnet",
                     device.name, raw(guid))});
  }
  // Each is named once, and the first few at every sweep.
  std::size_t count = 0;
  for (const auto& [guid, device] : devices_) {
    if (++count > limits::max_examples && !before.contains(guid))
      notices.push_back({Notice::Level::Error, sentence_on(guid, device), "error"});
  }
  for (std::string& sentence : describe(devices_))
    notices.push_back({Notice::Level::Error, std::move(sentence)});
  return notices;
}

bool LackingDevices::puts_sweep_in_error() const {
  return failed_sweeps_ > 0 && failed_sweeps_ <= limits::table_retry_sweeps;
}

}  // namespace osmlash
