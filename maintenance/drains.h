// Which entries of a drain file can be in force, and which cables routes then stay off.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "engine/inventory.h"
#include "maintenance/drain_file.h"
#include "maintenance/part.h"

namespace osmlash {

enum class DrainState : std::uint8_t {
  InForce,
  Unplugged,  // in force once it is back
  Refused,
  Unknown,
};

std::string_view name_of(DrainState state);

struct Drain {
  DrainEntry entry;
  DrainState state = DrainState::Unknown;
  std::optional<Part> part;
  std::string reason;      // why it is refused or unknown
  PortRef at;              // in the fabric that was judged, if it is in force
  PortRef known;           // in the inventory, if it has a part
  bool is_in_use = false;  // in force, but the switches' tables do not show it

  bool is_faulty() const { return state == DrainState::Refused || state == DrainState::Unknown; }
  bool is_unsafe() const { return is_faulty() || is_in_use; }
};

// Where each entry led when it was first read. It stays there whatever is plugged in later.
using DrainedPlaces = std::map<std::string, PortRef>;

// What a NODE or NODE:PORT stands for in the inventory. What is in sight comes first. Throws
// std::invalid_argument.
PortRef find_known(const Fabric& seen, const Inventory& inventory, std::string_view text);

// An entry is refused if unplugging its part, with those before it, would cut off a host, the
// subnet manager or a switch that is not drained.
std::vector<Drain> judge_drains(const Fabric& fabric, const Inventory& inventory,
                                const DrainedPlaces& places, std::span<const DrainEntry> entries,
                                Guid manager_port);

// An end of each cable that routes stay off. A drained switch keeps one cable, and a suspect cable
// stays in use where no other is left: a drain comes first, because its cable may be pulled.
std::vector<PortRef> cables_to_avoid(const Fabric& fabric, std::span<const Drain> drains,
                                     std::span<const PortRef> suspects);

}  // namespace osmlash
