#pragma once

#include <span>
#include <string_view>

namespace osmlash {

// The word that is a slip of the keyboard away from what was typed, or else an empty one.
std::string_view nearest_word(std::string_view typed, std::span<const std::string_view> words);

}  // namespace osmlash
