// Blocks of LIDs, and choosing a free one.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>

#include "base/limits.h"
#include "fabric/ids.h"

namespace osmlash::loopback {

// A port that no subnet manager has reached shows LID 0 or, on some adapters, 65535.
constexpr bool is_unicast(Lid lid) { return raw(lid) != 0 && raw(lid) <= limits::max_unicast_lid; }

// The 2^lmc LIDs of one port.
struct LidBlock {
  Lid base{};
  std::uint8_t lmc = 0;

  unsigned first() const { return raw(base); }
  unsigned size() const { return 1U << lmc; }
  unsigned last() const { return first() + size() - 1; }
  // Whether it is unicast and aligned for its LMC.
  bool is_legal() const { return is_unicast(base) && first() % size() == 0; }
  bool operator==(const LidBlock&) const = default;
};

// "LID 5", or "LIDs 8-11 (LMC 2)".
std::string describe(LidBlock block);

class LidSet {
 public:
  // Whatever is not a unicast LID is ignored.
  void add(LidBlock block);
  void add(const LidSet& other) { lids_ |= other.lids_; }
  bool overlaps(LidBlock block) const;

  // The lowest legal block, from `from` up, that lies outside the set. Low LIDs keep the switches'
  // forwarding tables short once the port is cabled.
  std::optional<LidBlock> lowest_free(std::uint8_t lmc, Lid from = Lid{1}) const;

 private:
  std::bitset<limits::max_unicast_lid + 1> lids_;
};

}  // namespace osmlash::loopback
