#include "qos/partitions/words.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/spelling.h"

namespace osmlash::qos {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return start_of(text);
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

Cut cut(std::string_view text, char delimiter) {
  const std::size_t at = text.find(delimiter);
  if (at == std::string_view::npos) return {text, std::nullopt};
  return {text.substr(0, at), text.substr(at + 1)};
}

Entry entry_of(std::string_view text) {
  const std::string_view whole = trimmed(text);
  const auto [name, value] = cut(whole, '=');
  return {whole, trimmed(name), value ? std::optional(trimmed(*value)) : std::nullopt};
}

Entry take_entry(std::optional<std::string_view>& list) {
  const Cut parts = cut(list.value_or(""), ',');
  list = parts.rest;
  return entry_of(parts.head);
}

Number number_of(std::string_view text) {
  // The function that OpenSM uses, so that octal, signs and overflow mean the same.
  const std::string terminated(text);
  char* end = nullptr;
  const std::uint64_t value = std::strtoull(terminated.c_str(), &end, 0);
  const auto length = static_cast<std::size_t>(end - terminated.c_str());
  return {value, length > 0, text.substr(length)};
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t shown = 60;
  std::string result = "'";
  for (const char c : text.substr(0, shown)) {
    const auto byte = static_cast<unsigned char>(c);
    result += byte >= ' ' && byte <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", byte);
  }
  return result + (text.size() > shown ? "...'" : "'");
}

std::string spelling_hint(std::string_view typed, std::initializer_list<std::string_view> words) {
  const std::string_view nearest = nearest_word(typed, words);
  return nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest);
}

}  // namespace osmlash::qos
