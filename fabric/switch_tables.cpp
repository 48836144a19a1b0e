#include "fabric/switch_tables.h"

#include <array>

#include "base/parallel.h"

namespace osmlash {
namespace {

constexpr std::size_t tile_side = 16;    // a vector register
constexpr std::size_t stripe_rows = 64;  // a cache line of each row that is written
using Tile = std::array<std::uint8_t, tile_side * tile_side>;

// Four perfect shuffles transpose it, and compilers turn each into vector code.
void transpose_tile(Tile& tile) {
  constexpr std::size_t half = Tile().size() / 2;
  for (std::size_t step = 1; step < tile_side; step *= 2) {
    const Tile before = tile;
    for (std::size_t i = 0; i < half; ++i) {
      tile[2 * i] = before[i];
      tile[2 * i + 1] = before[half + i];
    }
  }
}

// The usual length is a case of its own, so that it becomes one instruction.
void copy_run(void* to, const void* from, std::size_t left) {
  if (left >= tile_side) {
    std::memcpy(to, from, tile_side);
  } else {
    std::memcpy(to, from, left);
  }
}

// Sets to(column)[row] to from(row)[column]. Either span may be short.
template <class From, class To>
void transpose(std::size_t rows, std::size_t columns, From from, To to, unsigned threads) {
  const auto move_tile = [&](std::size_t top, std::size_t left) {
    Tile tile;
    tile.fill(raw(no_port));
    for (std::size_t i = 0; i < std::min(tile_side, rows - top); ++i) {
      const auto row = from(top + i);
      if (left < row.size()) copy_run(&tile[i * tile_side], &row[left], row.size() - left);
    }
    transpose_tile(tile);
    for (std::size_t i = 0; i < std::min(tile_side, columns - left); ++i) {
      const auto column = to(left + i);
      const std::size_t end = std::min(rows, column.size());
      if (top < end) copy_run(&column[top], &tile[i * tile_side], end - top);
    }
  };
  share_tasks(
      (rows + stripe_rows - 1) / stripe_rows, threads, [&](std::size_t, std::size_t stripe) {
        const std::size_t first = stripe * stripe_rows;
        for (std::size_t left = 0; left < columns; left += tile_side) {
          for (std::size_t top = first; top < std::min(rows, first + stripe_rows); top += tile_side)
            move_tile(top, left);
        }
      });
}

}  // namespace

ForwardingTables from_switch_tables(const SwitchGraph& graph,
                                    std::span<const std::span<const std::uint8_t>> tables,
                                    unsigned threads) {
  ForwardingTables forwarding(graph);
  transpose(
      tables.size(), graph.lid_limit, [&](std::size_t sw) { return tables[sw]; },
      [&](std::size_t lid) { return forwarding.toward(static_cast<Lid>(lid)); }, threads);
  return forwarding;
}

void to_switch_tables(const ForwardingTables& forwarding,
                      std::span<const std::span<std::uint8_t>> tables, unsigned threads) {
  transpose(
      forwarding.lid_limit(), tables.size(),
      [&](std::size_t lid) { return forwarding.toward(static_cast<Lid>(lid)); },
      [&](std::size_t sw) { return tables[sw]; }, threads);
}

}  // namespace osmlash
