#include "fabric/io/scanner.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "fabric/io/text_stream.h"

namespace osmlash {

std::runtime_error error_at(std::string_view file_name, std::size_t line,
                            std::string_view message) {
  return std::runtime_error(printable(fmt::format("{}:{}: {}", file_name, line, message)));
}

std::string as_displayed(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\x1b' && text.substr(i + 1).starts_with('[')) {
      i = std::min(text.find_first_not_of("0123456789;?", i + 2), text.size());
    } else if (text[i] == '\xa0' && shown.ends_with('\xc2')) {
      shown.back() = ' ';
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string_view Scanner::word() {
  const std::size_t size = rest().find_first_of(" \t");
  return *cut(std::min(size, rest_.size()), 0);
}

std::optional<std::string_view> Scanner::cut(std::size_t position, std::size_t mark_size) {
  if (position == std::string_view::npos) return std::nullopt;
  const std::string_view before = rest_.substr(0, position);
  rest_.remove_prefix(position + mark_size);
  return before;
}

Lines::Lines(std::string_view text, std::string_view file_name)
    : rest_(text), file_name_(file_name) {
  if (text.starts_with("\x1f\x8b")) throw error(1, "the file is compressed; unpack it with gunzip");
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
      text.substr(0, 4).find('\0') != std::string_view::npos) {
    throw error(1, "the file is binary or in UTF-16; save it as UTF-8 text");
  }
  if (text.starts_with("\xef\xbb\xbf")) rest_.remove_prefix(3);
}

Lines::Lines(TextStream& stream) : Lines(stream.next_block(), stream.name()) { stream_ = &stream; }

std::optional<Scanner> Lines::next() {
  if (rest_.empty() && stream_ != nullptr) rest_ = stream_->next_block();
  if (rest_.empty()) return std::nullopt;
  ++number_;
  const std::size_t feed = std::min(rest_.find('\n', until_feed_), rest_.size());
  const std::string_view line = rest_.substr(0, std::min(rest_.substr(0, feed).find('\r'), feed));
  rest_.remove_prefix(line.size());
  unfinished_ = rest_.empty();
  if (!unfinished_) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
  until_feed_ = feed - std::min(feed, line.size() + 1);
  return Scanner(line);
}

void Lines::refuse(std::optional<std::uint64_t> value, std::string_view what,
                   std::uint64_t highest) const {
  if (value) throw error(fmt::format("{} is {}, but can be at most {}", what, *value, highest));
  throw error(fmt::format("{} is missing{}", what, unfinished_ ? "; the file is cut short" : ""));
}

}  // namespace osmlash
