// Undoes what editors and web pages do to a file, none of which OpenSM can read.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

namespace osmlash::qos {

struct PlainText {
  std::string text;
  // Each thing that was undone, with its first offset in `text`.
  std::map<std::string_view, std::size_t> undone;
};

bool has_utf16_mark(std::string_view bytes);

// UTF-16 that cannot be decoded keeps its mark.
PlainText plain_text(std::string_view bytes);

}  // namespace osmlash::qos
