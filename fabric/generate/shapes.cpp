#include "fabric/generate/shapes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>
#include <string>

#include "base/limits.h"

namespace osmlash {
namespace {

using Sizes = std::span<const std::size_t>;

// One switch for every coordinate. Two that differ along one axis only are neighbours if
// `reaches(distance, size of the axis)`.
Shape lattice(Sizes sizes, bool (*reaches)(std::size_t, std::size_t)) {
  std::size_t count = 1;
  for (const std::size_t size : sizes) require_lids(count *= size);
  Shape shape(count, count);
  std::size_t stride = count;
  for (const std::size_t size : sizes) {
    stride /= size;
    for (std::size_t distance = 1; distance < size; ++distance) {
      if (!reaches(distance, size)) continue;
      for (std::size_t sw = 0; sw < count; ++sw) {
        if (sw / stride % size + distance < size) shape.join(sw, sw + distance * stride);
      }
    }
  }
  return shape;
}

Shape mesh(Sizes sizes, Dice& /*dice*/) {
  return lattice(sizes, [](std::size_t distance, std::size_t) { return distance == 1; });
}

Shape torus(Sizes sizes, Dice& /*dice*/) {
  return lattice(sizes, [](std::size_t distance, std::size_t size) {
    return distance == 1 || distance == size - 1;
  });
}

Shape hyperx(Sizes sizes, Dice& /*dice*/) {
  return lattice(sizes, [](std::size_t, std::size_t) { return true; });
}

// Joins each of `a_count` switches from `a` on to each of `b_count` from `b` on.
void join_all(Shape& shape, std::size_t a, std::size_t a_count, std::size_t b,
              std::size_t b_count) {
  for (std::size_t i = 0; i < a_count * b_count; ++i) shape.join(a + i / b_count, b + i % b_count);
}

// Groups that are fully meshed inside, and as many as give one cable between any two groups.
Shape dragonfly(Sizes sizes, Dice& /*dice*/) {
  const std::size_t width = sizes[0];
  const std::size_t globals = sizes[1];
  const std::size_t groups = width * globals + 1;
  Shape shape(groups * width, groups * width);
  for (std::size_t sw = 0; sw < groups * width; ++sw) {
    join_all(shape, sw - sw % width, sw % width, sw, 1);
  }
  for (std::size_t low = 0; low < groups; ++low) {
    for (std::size_t high = low + 1; high < groups; ++high) {
      shape.join(low * width + (high - 1) / globals, high * width + low / globals);
    }
  }
  return shape;
}

// Each group is a two-level fat tree. The n-th spines of all groups are fully meshed.
Shape dragonfly_plus(Sizes sizes, Dice& /*dice*/) {
  const std::size_t width = sizes[1];
  const std::size_t leaves = sizes[0] * width;
  Shape shape(2 * leaves, leaves);
  for (std::size_t first = 0; first < leaves; first += width) {
    join_all(shape, first, width, leaves + first, width);
  }
  for (std::size_t spine = leaves; spine < 2 * leaves; ++spine) {
    for (std::size_t other = spine + width; other < 2 * leaves; other += width) {
      shape.join(spine, other);
    }
  }
  return shape;
}

// The McKay-Miller-Siran graph of diameter 2: the points and the lines of a plane modulo q.
Shape slimfly(Sizes sizes, Dice& /*dice*/) {
  const std::size_t q = sizes[0];
  Shape shape(2 * q * q, 2 * q * q);
  std::vector<bool> is_square(q);
  for (std::size_t root = 1; root < q; ++root) is_square[root * root % q] = true;
  const auto squares = static_cast<std::size_t>(std::count(is_square.begin(), is_square.end(), 1));
  // Among odd numbers, only primes have that many squares.
  if (q == 1 || q % 4 != 1 || is_square[0] || squares != q / 2) {
    throw std::invalid_argument("slimfly:Q needs a prime of the form 4n + 1: 5, 13, 17, 29, ...");
  }
  const std::size_t lines = q * q;
  for (std::size_t cell = 0; cell < lines; ++cell) {
    for (std::size_t step = 1; cell % q + step < q; ++step) {
      const std::size_t sw = is_square[step] ? cell : lines + cell;
      shape.join(sw, sw + step);
    }
    const std::size_t slope = cell / q;
    for (std::size_t x = 0; x < q; ++x) shape.join(x * q + (slope * x + cell) % q, lines + cell);
  }
  return shape;
}

Shape fat_tree(Sizes sizes, Dice& /*dice*/) {
  Shape shape(sizes[0] + sizes[1], sizes[0]);
  join_all(shape, 0, sizes[0], sizes[0], sizes[1]);
  return shape;
}

// As many pods as a switch has ports; the n-th spine of each pod reaches the n-th group of cores.
Shape fat_tree3(Sizes sizes, Dice& /*dice*/) {
  if (sizes[0] % 2 != 0) throw std::invalid_argument("fattree3:RADIX needs an even radix");
  const std::size_t half = sizes[0] / 2;
  const std::size_t leaves = sizes[0] * half;
  Shape shape(2 * leaves + half * half, leaves);
  for (std::size_t first = 0; first < leaves; first += half) {
    join_all(shape, first, half, leaves + first, half);
  }
  for (std::size_t spine = 0; spine < leaves; ++spine) {
    join_all(shape, leaves + spine, 1, 2 * leaves + spine % half * half, half);
  }
  return shape;
}

// A ring, which keeps it connected, and random chords. A few switches may stay below the degree.
Shape random_regular(Sizes sizes, Dice& dice) {
  const std::size_t degree = sizes[1];
  if (degree < 2 || degree >= sizes[0]) {
    throw std::invalid_argument("random:SWITCHESxDEGREE needs a degree from 2 to SWITCHES - 1");
  }
  require_ports(degree);
  Shape shape = torus(sizes.first(1), dice);
  std::set joined(shape.neighbours.begin(), shape.neighbours.end());
  std::vector<std::size_t> open_ends;
  for (std::size_t sw = 0; sw < sizes[0]; ++sw) open_ends.insert(open_ends.end(), degree - 2, sw);
  for (std::size_t tries = 4 * open_ends.size() + 100; tries > 0 && open_ends.size() > 1; --tries) {
    const std::size_t a = dice.take(open_ends);
    const std::size_t b = dice.take(open_ends);
    if (a != b && joined.emplace(std::min(a, b), std::max(a, b)).second) {
      shape.join(a, b);
    } else {
      open_ends.insert(open_ends.end(), {a, b});
    }
  }
  return shape;
}

struct Kind {
  std::string_view name;
  std::string_view sizes;
  std::size_t size_count;  // 0: any
  Shape (*make)(Sizes, Dice&);
};

constexpr std::array<Kind, 10> kinds{{
    {"ring", "N", 1, torus},
    {"mesh", "AxB...", 0, mesh},
    {"torus", "AxB...", 0, torus},
    {"hyperx", "AxB...", 0, hyperx},
    {"dragonfly", "WIDTHxGLOBALS", 2, dragonfly},
    {"dragonflyplus", "GROUPSxWIDTH", 2, dragonfly_plus},
    {"slimfly", "Q", 1, slimfly},
    {"fattree", "LEAVESxSPINES", 2, fat_tree},
    {"fattree3", "RADIX", 1, fat_tree3},
    {"random", "SWITCHESxDEGREE", 2, random_regular},
}};

}  // namespace

void require_lids(std::size_t count) {
  if (count <= limits::max_unicast_lid) return;
  throw std::invalid_argument(fmt::format("that fabric needs at least {} LIDs; a subnet has {}",
                                          count, limits::max_unicast_lid));
}

void require_ports(std::size_t count) {
  if (count <= limits::max_port) return;
  throw std::invalid_argument(
      fmt::format("that fabric needs a switch with at least {} ports; the most is {}", count,
                  limits::max_port));
}

Shape::Shape(std::size_t switches, std::size_t leaves) : leaf_count(leaves) {
  require_lids(switches);
  degrees.resize(switches);
}

void Shape::join(std::size_t a, std::size_t b) {
  require_ports(++degrees[a]);
  require_ports(++degrees[b]);
  neighbours.emplace_back(a, b);
}

Shape make_shape(std::string_view kind, Sizes sizes, Dice& dice) {
  std::string known;
  for (const Kind& candidate : kinds) {
    const std::string form = fmt::format("{}:{}", candidate.name, candidate.sizes);
    known += " " + form;
    if (candidate.name != kind) continue;
    if (sizes.empty() || (candidate.size_count != 0 && sizes.size() != candidate.size_count)) {
      throw std::invalid_argument("write that shape as " + form);
    }
    return candidate.make(sizes, dice);
  }
  throw std::invalid_argument(fmt::format("there is no shape \"{}\"; there are{}", kind, known));
}

}  // namespace osmlash
