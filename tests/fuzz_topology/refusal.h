#pragma once

#include <optional>
#include <stdexcept>

namespace osmlash {

// A reader may refuse its input, but only with a std::runtime_error.
template <class Read>
auto unless_refused(Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace osmlash
