#include "fabric/live/memberships.h"

#include <algorithm>

namespace osmlash {

void Memberships::add(const Endpoint& end, const PKeys& pkeys) {
  const auto [found, is_new] = kinds_.emplace(pkeys, pkeys_.size());
  if (is_new) pkeys_.push_back(pkeys);
  for (const Lid lid : end.lids()) kind_of_[lid] = found->second;
}

// Two limited members of a partition do not hear each other.
bool Memberships::may_talk(Lid a, Lid b) const {
  if (kind_of(a) == 0 || kind_of(b) == 0) return true;
  constexpr std::uint16_t full = 0x8000;
  const PKeys& theirs = pkeys_[kind_of(b)];
  return std::ranges::any_of(pkeys_[kind_of(a)], [&](std::uint16_t pkey) {
    return (pkey & ~full) != 0 && (theirs.contains(pkey | full) || theirs.contains(pkey ^ full));
  });
}

}  // namespace osmlash
