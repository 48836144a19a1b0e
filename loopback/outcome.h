// What became of a request to change a port.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace osmlash::loopback {

enum class Outcome : std::uint8_t {
  Assigned,
  Cleared,
  WouldAssign,
  WouldClear,
  // Left alone.
  Ethernet,
  Linked,
  HasLid,
  NoLid,
  // Failures.
  NoPermission,
  NoUmad,
  Unavailable,
  Silent,
  MKeyRefused,
  Rejected,
  NoFreeLid,
};

constexpr bool is_failure(Outcome outcome) { return outcome >= Outcome::NoPermission; }

// The word that stands for it in JSON.
std::string_view name_of(Outcome outcome);

// A failure that concerns one port. The message leaves the port's name out.
struct PortError : std::runtime_error {
  PortError(Outcome kind, const std::string& message) : runtime_error(message), outcome(kind) {}
  Outcome outcome;
};

}  // namespace osmlash::loopback
