#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

namespace osmlash {

// Seeded choices that are the same with every standard library: the standard fixes the output of
// mt19937_64, but not that of std::shuffle or of the distributions.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t limit) { return static_cast<std::size_t>(engine_() % limit); }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

  // Removes one item from a vector whose order does not matter.
  template <class T>
  T take(std::vector<T>& items) {
    std::swap(items[below(items.size())], items.back());
    T taken = std::move(items.back());
    items.pop_back();
    return taken;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace osmlash
