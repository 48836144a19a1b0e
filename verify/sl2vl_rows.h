// Reads Sl2VlTables, in which absent tables stand for VL0.
#pragma once

#include <bit>

#include "fabric/tables.h"

namespace osmlash::verify {

inline unsigned row_of(const Sl2VlTables& sl2vl, SwitchId sw, PortNumber in) {
  return sl2vl.switches.empty() ? 0 : sl2vl.switches[sw].row_of[in];
}

inline std::size_t row_count_of(const Sl2VlTables& sl2vl, SwitchId sw) {
  return sl2vl.switches.empty() ? 1 : sl2vl.switches[sw].rows.size();
}

inline Sl2Vl table_of(const Sl2VlTables& sl2vl, SwitchId sw, unsigned row, PortNumber out) {
  return sl2vl.switches.empty() ? Sl2Vl{} : sl2vl.switches[sw].rows[row][out];
}

inline Sl2Vl table_of(const Sl2VlTables& sl2vl, PortRef host) {
  const auto found = sl2vl.hosts.find(host);
  return found == sl2vl.hosts.end() ? Sl2Vl{} : found->second;
}

constexpr SlSet bit_of(Sl sl) { return static_cast<SlSet>(1U << (raw(sl) % sl_count)); }
constexpr std::uint16_t bit_of(Vl vl) { return static_cast<std::uint16_t>(1U << raw(vl)); }

// Calls visit(id) for each bit n of the set, with n as an Id.
template <class Id, class Visit>
void for_each_in(std::uint64_t set, Visit&& visit) {
  for (; set != 0; set &= set - 1) visit(static_cast<Id>(std::countr_zero(set)));
}

}  // namespace osmlash::verify
