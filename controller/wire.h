// IBA's layout of the tables in a packet.
#pragma once

#include <algorithm>

#include "base/limits.h"
#include "controller/devices.h"

namespace osmlash {

inline Sl2Vl sl2vl_in(const Block& block) {
  Sl2Vl table;
  for (const Sl sl : IdRange<Sl>(0, sl_count))
    table.set(sl, static_cast<Vl>(block[raw(sl) / 2] >> (raw(sl) % 2 == 0 ? 4 : 0) & 15));
  return table;
}

inline Block block_of(Sl2Vl table) {
  Block block{};
  for (const Sl sl : IdRange<Sl>(0, sl_count))
    block[raw(sl) / 2] |= static_cast<std::uint8_t>(raw(table[sl]) << (raw(sl) % 2 == 0 ? 4 : 0));
  return block;
}

// Blocks 1 and 2 are the low-priority table, 3 and 4 the high-priority one.
inline constexpr unsigned arbitration_blocks = 4;
inline constexpr unsigned arbitration_block_size = block_size / 2;

inline unsigned arbitration_entries(ArbitrationCapacity capacity, unsigned block) {
  const unsigned all = block <= 2 ? capacity.low : capacity.high;
  return std::min(arbitration_block_size,
                  all - std::min(all, (block - 1) % 2 * arbitration_block_size));
}

inline Block block_of(const Arbitration& tables, unsigned block, unsigned entries) {
  const std::vector<ArbitrationEntry>& table = block <= 2 ? tables.low : tables.high;
  const std::size_t first = std::size_t{block - 1} % 2 * arbitration_block_size;
  Block bytes{};
  for (std::size_t i = first; i < std::min(table.size(), first + entries); ++i) {
    bytes[2 * (i - first)] = raw(table[i].vl);
    bytes[2 * (i - first) + 1] = table[i].weight;
  }
  return bytes;
}

// A multicast block has 32 groups, each with a mask of 16 ports. Calls visit(mlid, port).
template <class Visit>
void for_each_member(std::uint32_t modifier, const Block& block, Visit visit) {
  for (unsigned bit = 0; bit < 8 * block_size; ++bit) {
    if ((block[bit / 8 ^ 1] >> bit % 8 & 1) == 0) continue;
    visit(static_cast<Lid>(limits::max_unicast_lid + 1 + (modifier & 0x1ff) * 32 + bit / 16),
          static_cast<PortNumber>((modifier >> 28) * 16 + bit % 16));
  }
}

inline void remove_member(Block& block, Lid mlid, PortNumber port) {
  const unsigned bit = raw(mlid) % 32U * 16 + raw(port) % 16U;
  block[bit / 8 ^ 1] &= static_cast<std::uint8_t>(~(1U << bit % 8));
}

// Those below `limit` that no endpoint has.
inline std::vector<Lid> unused_lids(const SwitchGraph& graph, std::size_t limit) {
  std::vector<bool> in_use(std::max(limit, graph.lid_limit));
  for (const Endpoint& end : graph.endpoints)
    std::fill_n(in_use.begin() + raw(end.base_lid), end.lid_count, true);
  std::vector<Lid> lids;
  for (const Lid lid : IdRange<Lid>(0, limit)) {
    if (!in_use[raw(lid)]) lids.push_back(lid);
  }
  return lids;
}

}  // namespace osmlash
