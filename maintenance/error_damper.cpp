#include "maintenance/error_damper.h"

#include <algorithm>

#include "base/limits.h"

namespace osmlash {

bool ErrorDamper::begin_holds(std::span<const ErringCable> erring, WallTime now,
                              std::chrono::seconds first_hold) {
  if (first_hold.count() == 0) return false;
  std::uint64_t last_turn = 0;
  for (const auto& [at, record] : records) last_turn = std::max(last_turn, record.turn);
  std::uint64_t turn = last_turn;
  for (const ErringCable& cable : erring) {
    if (!cable.confirmed || cable.part.is_at_host()) continue;
    Record& record = records[cable.known];
    // One that an operator has released is held again only for errors since.
    if (record.is_held || *cable.confirmed <= record.until) continue;
    const auto length = first_hold * (1U << std::min(record.holds, limits::max_flap_doublings));
    record = {record.holds + 1, ++turn, now + length, true};
  }
  return turn != last_turn;
}

bool ErrorDamper::end_holds(std::span<const ErringCable> erring, Metering metering, WallTime now,
                            std::chrono::seconds first_hold) {
  std::erase_if(records, [&](const auto& entry) {
    const Record& record = entry.second;
    return !record.is_held && now >= record.until + limits::flap_memory_holds * first_hold;
  });
  if (records.empty()) return false;
  std::set<PortRef> still_erring;
  for (const ErringCable& cable : erring) still_erring.insert(cable.known);
  bool has_ended = false;
  for (auto& [at, record] : records) {
    // A new master has no rates yet.
    const bool is_over =
        now >= record.until && metering != Metering::Starting && !still_erring.contains(at);
    if (!record.is_held || !(is_over || first_hold.count() == 0)) continue;
    record.is_held = false;
    record.until = now;
    has_ended = true;
  }
  return has_ended;
}

std::vector<PortRef> ErrorDamper::held() const {
  std::vector<PortRef> ends;
  for (const auto& [at, record] : records) {
    if (record.is_held) ends.push_back(at);
  }
  std::ranges::sort(ends, {}, [&](PortRef at) { return records.at(at).turn; });
  return ends;
}

std::vector<ErringCable> erring_cables(const Inventory& inventory, const CounterReport& report) {
  std::map<PortRef, ErringCable> cables;
  for (const CounterReport::Erring& erring : report.erring) {
    const auto end = inventory.find(erring.port.node, erring.port.port);
    if (!end || !inventory.in_sight(*end) || !inventory.known().port(*end).peer) continue;
    const PortRef at = inventory.cable_at(*end);
    ErringCable& cable =
        cables.try_emplace(at, ErringCable{part_at(inventory.known(), at), at}).first->second;
    cable.errors_per_second += erring.errors_per_second;
    cable.confirmed = std::max(cable.confirmed, erring.confirmed);
  }
  std::vector<ErringCable> worst_first;
  worst_first.reserve(cables.size());
  for (auto& [at, cable] : cables) worst_first.push_back(std::move(cable));
  std::ranges::stable_sort(worst_first, std::greater{}, &ErringCable::errors_per_second);
  return worst_first;
}

}  // namespace osmlash
