#include "loopback/outcome.h"

#include <array>

namespace osmlash::loopback {

std::string_view name_of(Outcome outcome) {
  constexpr auto names = std::to_array<std::string_view>(
      {"assigned", "cleared", "would-assign", "would-clear", "ethernet", "linked", "has-lid",
       "no-lid", "no-permission", "no-umad", "unavailable", "silent", "m-key-refused", "rejected",
       "no-free-lid"});
  static_assert(names.size() == static_cast<std::size_t>(Outcome::NoFreeLid) + 1);
  return names.at(static_cast<std::size_t>(outcome));
}

}  // namespace osmlash::loopback
