// The small pieces of partitions.conf. Every view that is returned points into the argument, even
// when it is empty, so a view is also a position in the file.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace osmlash::qos {

std::string_view trimmed(std::string_view text);

// The empty views before and after a text.
inline std::string_view start_of(std::string_view text) { return text.substr(0, 0); }
inline std::string_view end_of(std::string_view text) { return text.substr(text.size()); }

struct Cut {
  std::string_view head;
  std::optional<std::string_view> rest;  // none: the delimiter is absent
};
Cut cut(std::string_view text, char delimiter);

// NAME or NAME=VALUE, without the blanks around each.
struct Entry {
  std::string_view whole;
  std::string_view name;
  std::optional<std::string_view> value;
};
Entry entry_of(std::string_view text);

// Removes the first entry from a list with commas. After the last entry there is no list.
Entry take_entry(std::optional<std::string_view>& list);

// A number in C's notation, as far as it goes; 0 if there is none.
struct Number {
  std::uint64_t value = 0;
  bool found = false;
  std::string_view rest;

  bool exact() const { return found && rest.empty(); }
};
Number number_of(std::string_view text);

// A user's text for a message: short, in quotes, with every invisible character spelled out.
std::string in_quotes(std::string_view text);

// "; did you mean WORD?" if one of the words is a slip of the keyboard away, or else "".
std::string spelling_hint(std::string_view typed, std::initializer_list<std::string_view> words);

}  // namespace osmlash::qos
