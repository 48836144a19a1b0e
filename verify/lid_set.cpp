// Compiled once for each instruction set. The processor's best is chosen at the first call.
#include "verify/lid_set.h"

#include <algorithm>
#include <cstring>

// Each target adds code to the daemon, and these would add little speed.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3 | HWY_AVX3_DL)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lid_set.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace osmlash::verify::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<std::uint64_t, 8>;

// Holds the ports of eight switches for a block. At first, word w of row r has the eight ports for
// position 64w + r. Once transposed, row 8s + b has the LIDs for which switch s has port bit b set.
using Tile = std::array<LidSet, 64>;
constexpr std::size_t tile_switches = 8;
constexpr std::size_t strip_switches = 64;  // a cache line of each column
using Strip = std::array<Tile, strip_switches / tile_switches>;

void load_strip(Columns columns, std::size_t first, std::size_t count, Strip& strip) {
  if (columns.size() < block_size) strip = {};  // port 0 is never a link
  std::array<PortNumber, strip_switches> padded{};
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const PortNumber* ports = columns[at] + first;
    if (count < strip_switches) {
      std::copy_n(ports, count, padded.begin());
      ports = padded.data();
    } else {
      __builtin_prefetch(ports + strip_switches);
    }
    for (std::size_t tile = 0; tile < strip.size(); ++tile) {
      std::memcpy(&strip[tile][at % 64].words[at / 64], ports + tile * tile_switches, 8);
    }
  }
}

// Transposes 64 by 64 bit matrices side by side, by swapping ever smaller corners.
template <int width = 32>
void transpose(Tile& tile) {
  const Words d;
  const auto low_halves = hn::Set(d, UINT64_MAX / ((std::uint64_t{1} << width) + 1));
  for (std::size_t start = 0; start < tile.size(); start += 2 * width) {
    for (std::size_t row = start; row < start + width; ++row) {
      for (std::size_t i = 0; i < LidSet::word_count; i += hn::Lanes(d)) {
        const auto upper = hn::Load(d, &tile[row].words[i]);
        const auto lower = hn::Load(d, &tile[row + width].words[i]);
        const auto swap = hn::And(hn::Xor(hn::ShiftRight<width>(upper), lower), low_halves);
        hn::Store(hn::Xor(upper, hn::ShiftLeft<width>(swap)), d, &tile[row].words[i]);
        hn::Store(hn::Xor(lower, swap), d, &tile[row + width].words[i]);
      }
    }
  }
  if constexpr (width > 1) transpose<width / 2>(tile);
}

// From four bits of the ports, the LIDs for each of their 16 values.
void decode_nibble(const LidSet* bits, std::array<LidSet, 16>& by_value) {
  const Words d;
  for (std::size_t i = 0; i < LidSet::word_count; i += hn::Lanes(d)) {
    hn::Store(hn::Set(d, UINT64_MAX), d, &by_value[0].words[i]);
    for (std::size_t bit = 0, known = 1; bit < 4; ++bit, known *= 2) {
      const auto set = hn::Load(d, &bits[bit].words[i]);
      for (std::size_t value = 0; value < known; ++value) {
        const auto lids = hn::Load(d, &by_value[value].words[i]);
        hn::Store(hn::And(set, lids), d, &by_value[value + known].words[i]);
        hn::Store(hn::AndNot(set, lids), d, &by_value[value].words[i]);
      }
    }
  }
}

HWY_INLINE bool intersect(const LidSet& a, const LidSet& b) {
  const Words d;
  auto common = hn::Zero(d);
  for (std::size_t i = 0; i < LidSet::word_count; i += hn::Lanes(d)) {
    common = hn::OrAnd(common, hn::Load(d, &a.words[i]), hn::Load(d, &b.words[i]));
  }
  return !hn::AllTrue(d, hn::Eq(common, hn::Zero(d)));
}

HWY_INLINE void set_common(LidSet& both, const LidSet& a, const LidSet& b) {
  const Words d;
  for (std::size_t i = 0; i < LidSet::word_count; i += hn::Lanes(d)) {
    hn::Store(hn::And(hn::Load(d, &a.words[i]), hn::Load(d, &b.words[i])), d, &both.words[i]);
  }
}

HWY_INLINE void add_common(LidSet& sum, const LidSet& a, const LidSet& b) {
  const Words d;
  for (std::size_t i = 0; i < LidSet::word_count; i += hn::Lanes(d)) {
    const auto both = hn::And(hn::Load(d, &a.words[i]), hn::Load(d, &b.words[i]));
    hn::Store(hn::Or(hn::Load(d, &sum.words[i]), both), d, &sum.words[i]);
  }
}

void split_by_link(const SwitchGraph& graph, Columns columns, LinkUse& use) {
  std::vector<Strip> strip(1);  // too large for the stack of every thread
  std::array<LidSet, 16> low;
  std::array<LidSet, 16> high;
  use.links.clear();
  for (const SwitchId sw : graph.switches.ids()) {
    const std::size_t place = raw(sw) % strip_switches;
    if (place == 0) load_strip(columns, raw(sw), graph.switches.size() - raw(sw), strip[0]);
    Tile& tile = strip[0][place / tile_switches];
    if (place % tile_switches == 0) transpose(tile);
    const std::size_t byte = (std::endian::native == std::endian::little ? place : ~place) % 8;
    decode_nibble(&tile[8 * byte], low);
    decode_nibble(&tile[8 * byte + 4], high);
    const Switch& from = graph.switches[sw];
    LidSet forwarded;
    for (const PortNumber port : from.link_at.ids()) {
      const LinkId link = from.link_at[port];
      if (link == no_link || !intersect(low[raw(port) % 16], high[raw(port) / 16])) continue;
      set_common(use.by_link[link], low[raw(port) % 16], high[raw(port) / 16]);
      add_common(forwarded, low[raw(port) % 16], high[raw(port) / 16]);
      use.links.insert(sw, link);
    }
    use.by_switch[sw] = forwarded;
  }
}

void gather(LidSet& lids, const LidSet* sets, std::uint64_t bits, const LidSet* ends,
            const std::uint32_t* end_of) {
  for (; bits != 0; bits &= bits - 1) {
    const int n = std::countr_zero(bits);
    add_common(lids, sets[n], ends[end_of[n]]);
  }
}

void scatter(const LidSet& lids, const LidSet* sets, std::uint64_t bits, LidSet* ends,
             const std::uint32_t* end_of) {
  for (; bits != 0; bits &= bits - 1) {
    const int n = std::countr_zero(bits);
    add_common(ends[end_of[n]], sets[n], lids);
  }
}

std::uint64_t overlapping(const LidSet& a, const LidSet& b, const LidSet* sets,
                          std::uint64_t bits) {
  if (!intersect(a, b)) return 0;
  LidSet lids;
  set_common(lids, a, b);
  std::uint64_t found = 0;
  for (; bits != 0; bits &= bits - 1) {
    const int n = std::countr_zero(bits);
    found |= std::uint64_t{intersect(lids, sets[n])} << n;
  }
  return found;
}

}  // namespace osmlash::verify::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace osmlash::verify {

HWY_EXPORT(split_by_link);
HWY_EXPORT(gather);
HWY_EXPORT(scatter);
HWY_EXPORT(overlapping);

void split_by_link(const SwitchGraph& graph, Columns columns, LinkUse& use) {
  HWY_DYNAMIC_DISPATCH(split_by_link)(graph, columns, use);
}

void gather(LidSet& lids, const LidSet* sets, std::uint64_t bits, const LidSet* ends,
            const std::uint32_t* end_of) {
  HWY_DYNAMIC_DISPATCH(gather)(lids, sets, bits, ends, end_of);
}

void scatter(const LidSet& lids, const LidSet* sets, std::uint64_t bits, LidSet* ends,
             const std::uint32_t* end_of) {
  HWY_DYNAMIC_DISPATCH(scatter)(lids, sets, bits, ends, end_of);
}

std::uint64_t overlapping(const LidSet& a, const LidSet& b, const LidSet* sets,
                          std::uint64_t bits) {
  return HWY_DYNAMIC_DISPATCH(overlapping)(a, b, sets, bits);
}

}  // namespace osmlash::verify
#endif
