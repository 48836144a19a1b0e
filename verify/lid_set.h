// The checker follows a block of LIDs at once, with one bit for each.
#pragma once

#include <array>
#include <bit>
#include <span>

#include "verify/link_set.h"

namespace osmlash::verify {

inline constexpr std::size_t block_size = 512;

// Bit n stands for the LID at position n of a block.
struct alignas(64) LidSet {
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

using LidsBySwitch = IdVector<SwitchId, LidSet>;

struct LinkUse {
  explicit LinkUse(const SwitchGraph& graph)
      : links(graph), by_link(graph.links.size()), by_switch(graph.switches.size()) {}

  LinkSet links;                     // those that carry any LID
  IdVector<LinkId, LidSet> by_link;  // valid only for those
  LidsBySwitch by_switch;            // forwarded over any link
};

void split_by_link(const SwitchGraph& graph, Columns columns, LinkUse& use);

// The rest serve up to 64 links at once. Link n counts if bit n is set, and carries sets[n].

// Adds to `lids` what each link carries and its far end has.
void gather(LidSet& lids, const LidSet* sets, std::uint64_t bits, const LidSet* ends,
            const std::uint32_t* end_of);
// Adds to each link's far end those of `lids` that it carries.
void scatter(const LidSet& lids, const LidSet* sets, std::uint64_t bits, LidSet* ends,
             const std::uint32_t* end_of);
// The links that carry any LID that is in both `a` and `b`.
std::uint64_t overlapping(const LidSet& a, const LidSet& b, const LidSet* sets, std::uint64_t bits);

}  // namespace osmlash::verify
