// The checker follows a block of LIDs at once, with one bit for each.
#pragma once

#include <array>
#include <bit>
#include <span>

#include "fabric/switch_graph.h"

namespace osmlash::verify {

inline constexpr std::size_t block_size = 256;

// Bit n stands for the LID at position n of a block.
struct alignas(block_size / 8) LidSet {
  static constexpr std::size_t word_count = block_size / 64;
  std::array<std::uint64_t, word_count> words{};

  void insert(std::size_t at) { words[at / 64] |= std::uint64_t{1} << at % 64; }
  void erase(std::size_t at) { words[at / 64] &= ~(std::uint64_t{1} << at % 64); }
  bool contains(std::size_t at) const { return (words[at / 64] >> at % 64 & 1) != 0; }
  bool any() const {
    std::uint64_t all = 0;
    for (const std::uint64_t word : words) all |= word;
    return all != 0;
  }
  std::size_t size() const {
    std::size_t count = 0;
    for (const std::uint64_t word : words) count += static_cast<std::size_t>(std::popcount(word));
    return count;
  }
  // The lowest position, or block_size.
  std::size_t first() const {
    for (std::size_t i = 0; i < word_count; ++i) {
      if (words[i] != 0) return 64 * i + static_cast<std::size_t>(std::countr_zero(words[i]));
    }
    return block_size;
  }

  LidSet& operator|=(const LidSet& other) {
    for (std::size_t i = 0; i < word_count; ++i) words[i] |= other.words[i];
    return *this;
  }
  LidSet operator&(const LidSet& other) const {
    LidSet both;
    for (std::size_t i = 0; i < word_count; ++i) both.words[i] = words[i] & other.words[i];
    return both;
  }
  LidSet operator-(const LidSet& other) const {
    LidSet rest;
    for (std::size_t i = 0; i < word_count; ++i) rest.words[i] = words[i] & ~other.words[i];
    return rest;
  }
};

// For each LID of a block, the out-port of every switch.
using Columns = std::span<const PortNumber* const>;

// Finds for each link the LIDs that are forwarded over it.
void split_by_link(const SwitchGraph& graph, Columns columns, IdVector<LinkId, LidSet>& by_link);

// Keeps each bit n of `candidates` for which sets[n] has one of `lids`.
std::uint64_t overlapping(const LidSet& lids, const LidSet* sets, std::uint64_t candidates);

}  // namespace osmlash::verify
