#include "loopback/lids.h"

#include <fmt/core.h>

#include <algorithm>

namespace osmlash::loopback {

std::string describe(LidBlock block) {
  if (block.lmc == 0) return fmt::format("LID {}", block.first());
  return fmt::format("LIDs {}-{} (LMC {})", block.first(), block.last(), block.lmc);
}

void LidSet::add(LidBlock block) {
  if (!is_unicast(block.base)) return;
  for (unsigned lid = block.first(); lid <= block.last() && lid < lids_.size(); ++lid) {
    lids_.set(lid);
  }
}

bool LidSet::overlaps(LidBlock block) const {
  for (unsigned lid = block.first(); lid <= block.last() && lid < lids_.size(); ++lid) {
    if (lids_.test(lid)) return true;
  }
  return false;
}

std::optional<LidBlock> LidSet::lowest_free(std::uint8_t lmc, Lid from) const {
  const unsigned size = 1U << lmc;
  const unsigned start = (std::max<unsigned>(raw(from), 1) + size - 1) / size * size;
  for (unsigned lid = start; lid < lids_.size(); lid += size) {
    const LidBlock block{static_cast<Lid>(lid), lmc};
    if (!overlaps(block)) return block;
  }
  return std::nullopt;
}

}  // namespace osmlash::loopback
