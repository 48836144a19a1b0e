#include "qos/partitions/plain_text.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

namespace osmlash::qos {
namespace {

struct Stray {
  std::string_view bytes;
  std::string_view plain;
  std::string_view name;
};

constexpr auto strays = std::to_array<Stray>({
    {"\r\n", "\n", "Windows (CRLF) line ends"},
    {"\r", "\n", "carriage returns as line ends"},
    {"\xef\xbb\xbf", "", "a byte-order mark"},
    {"\xc2\xa0", " ", "no-break spaces"},
    {"\xe2\x80\xaf", " ", "no-break spaces"},
    {"\xe2\x80\x8b", "", "zero-width spaces"},
});

std::optional<std::string> from_utf16(std::string bytes) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) return std::nullopt;
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

bool has_utf16_mark(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

PlainText plain_text(std::string_view bytes) {
  PlainText plain;
  const auto decoded = has_utf16_mark(bytes) ? from_utf16(std::string(bytes)) : std::nullopt;
  if (decoded) {
    bytes = *decoded;
    plain.undone.emplace("UTF-16 encoding", 0);
  }
  const bool has_line_feeds = bytes.find('\n') != std::string_view::npos;
  bool in_comment = false;
  while (!bytes.empty()) {
    const char first = bytes.front();
    const bool ends_line =
        first == '\r' && (!has_line_feeds || !in_comment || bytes.starts_with("\r\n"));
    // OpenSM skips whatever a comment holds, so nothing in one may come to life.
    const bool suspect = ends_line || (!in_comment && (first & 0x80) != 0);
    const auto* stray =
        suspect ? std::ranges::find_if(strays, [&](auto& s) { return bytes.starts_with(s.bytes); })
                : strays.end();
    if (stray == strays.end()) {
      plain.text += first;
      bytes.remove_prefix(1);
    } else {
      plain.undone.emplace(stray->name, plain.text.size());
      plain.text += stray->plain;
      bytes.remove_prefix(stray->bytes.size());
    }
    in_comment = first == '#' || (in_comment && first != '\n' && !ends_line);
  }
  return plain;
}

}  // namespace osmlash::qos
