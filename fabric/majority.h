#pragma once

#include <algorithm>
#include <optional>
#include <vector>

namespace osmlash {

// The value that more than half of them have.
template <class T>
std::optional<T> majority_of(std::vector<T> values) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  const T middle = values[values.size() / 2];
  if (2 * std::ranges::count(values, middle) <= std::ssize(values)) return std::nullopt;
  return middle;
}

}  // namespace osmlash
