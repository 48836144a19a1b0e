// The switches of each synthetic fabric, and which of them are neighbours.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "fabric/dice.h"

namespace osmlash {

// Throws std::invalid_argument as soon as it outgrows the LID space or a switch's ports.
struct Shape {
  Shape(std::size_t switches, std::size_t leaves);
  void join(std::size_t a, std::size_t b);

  std::size_t leaf_count;            // the first switches are the leaves, which carry the hosts
  std::vector<std::size_t> degrees;  // one for every switch
  std::vector<std::pair<std::size_t, std::size_t>> neighbours;
};

// The shape is connected. Throws std::invalid_argument.
Shape make_shape(std::string_view kind, std::span<const std::size_t> sizes, Dice& dice);

// Each throws std::invalid_argument if InfiniBand does not allow that many.
void require_lids(std::size_t count);
void require_ports(std::size_t count);

}  // namespace osmlash
