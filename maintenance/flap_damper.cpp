#include "maintenance/flap_damper.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"

namespace osmlash {
namespace {

using Kind = TopologyChange::Kind;

// A switch's own hosts need its cables, so holding it would cost more than its flaps do.
bool can_be_held(const Fabric& fabric, PortRef at) {
  const auto leads_to_host = [&](const Port& port) {
    return port.peer && fabric.nodes[port.peer->node].is_host();
  };
  if (at.port == PortNumber{0})
    return std::ranges::none_of(fabric.nodes[at.node].ports, leads_to_host);
  const auto peer = fabric.port(at).peer;
  return peer && fabric.nodes[peer->node].is_switch();
}

void note_change(FlapDamper::Record& record, const TopologyChange& change, WallTime now,
                 std::chrono::seconds first_hold) {
  const bool went = change.kind == Kind::Went;
  const bool failed = went && !change.with_switch;
  record.is_up = !went;
  if (failed) ++record.failures;
  if (!std::exchange(record.has_just_failed, failed) || went) return;
  if (record.failures >= 2) {
    record.length = first_hold * (1U << std::min(record.failures - 2, limits::max_flap_doublings));
  }
  record.until = now + record.length;
}

}  // namespace

void FlapDamper::observe(const Inventory& inventory, std::span<const TopologyChange> changes,
                         WallTime now, std::chrono::seconds first_hold) {
  const Fabric& known = inventory.known();
  std::erase_if(records, [&](const auto& entry) {
    const auto& [at, record] = entry;
    return raw(at.port) >= known.nodes[at.node].ports.size() || !can_be_held(known, at) ||
           (record.is_up && now >= record.until + limits::flap_memory_holds * first_hold);
  });
  for (const TopologyChange& change : changes) {
    const bool is_switch = change.at.port == PortNumber{0};
    if (change.kind == Kind::Appeared || change.kind == Kind::Replaced) {
      std::erase_if(records, [&](const auto& old) { return touches(known, old.first, change.at); });
      continue;
    }
    // A sweep can catch a switch as it goes down, with only some of its cables gone.
    for (auto& [at, record] : records) {
      const bool went_with_it = is_switch && change.kind == Kind::Went && at != change.at &&
                                touches(known, at, change.at);
      if (went_with_it && std::exchange(record.has_just_failed, false)) --record.failures;
    }
    const bool failed = change.kind == Kind::Went && !change.with_switch;
    if (records.contains(change.at) || (failed && can_be_held(known, change.at)))
      note_change(records[change.at], change, now, first_hold);
  }
  if (first_hold.count() == 0) records.clear();
  for (auto& [at, record] : records) {
    record.until = std::min<WallTime>(record.until, now + record.length);  // the clock was set back
    record.is_held = record.is_up && now < record.until;
  }
}

WallTime FlapDamper::next_release() const {
  WallTime first = WallTime::max();
  for (const auto& [at, record] : records) {
    if (record.is_held) first = std::min(first, record.until);
  }
  return first;
}

bool touches(const Fabric& fabric, PortRef part, PortRef place) {
  const PortRef far = fabric.port(part).peer.value_or(part);
  if (place.port == PortNumber{0}) return part.node == place.node || far.node == place.node;
  return part == place || far == place;
}

}  // namespace osmlash
