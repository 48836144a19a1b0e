// Takes text apart line by line and word by word, for the readers in this folder.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace osmlash {

// An error that starts "FILE:LINE: ". Control characters are escaped.
std::runtime_error error_at(std::string_view file_name, std::size_t line, std::string_view message);

// Without the colour codes of a terminal capture, and with plain spaces for the no-break spaces
// that a copy from a web page brings along.
std::string as_displayed(std::string_view text);

// What is left of one line. Each step first skips blanks, and takes nothing more if it fails.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::string_view rest() {
    while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
    return rest_;
  }
  bool take(std::string_view text) {
    if (!rest().starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }
  std::optional<std::uint64_t> decimal() { return digits(10); }
  // With or without "0x".
  std::optional<std::uint64_t> hex() {
    take("0x");
    return digits(16);
  }
  // Hexadecimal after "0x", else decimal.
  std::optional<std::uint64_t> number() { return digits(take("0x") ? 16 : 10); }
  std::string_view word();

  // The text before the first, or the last, `mark`. Scanning goes on after the mark.
  std::optional<std::string_view> until(std::string_view mark) {
    return cut(rest_.find(mark), mark.size());
  }
  std::optional<std::string_view> until_last(std::string_view mark) {
    return cut(rest_.rfind(mark), mark.size());
  }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  std::optional<std::string_view> cut(std::size_t position, std::size_t mark_size);
  std::optional<std::uint64_t> digits(int base) {
    std::uint64_t value = 0;
    const char* first = rest().data();
    const auto [end, failure] = std::from_chars(first, first + rest_.size(), value, base);
    if (failure != std::errc{}) return std::nullopt;
    rest_.remove_prefix(static_cast<std::size_t>(end - first));
    return value;
  }

  std::string_view rest_;
};

class TextStream;

// The lines of a file, whichever way they end. Refuses a file that is not plain text.
class Lines {
 public:
  Lines(std::string_view text, std::string_view file_name);
  // A line is then valid only until the next, and only one copy of this object may go on.
  explicit Lines(TextStream& stream);

  std::optional<Scanner> next();
  std::size_t number() const { return number_; }
  // Whether the file stops in this line, without a line end.
  bool is_unfinished() const { return unfinished_; }

  std::runtime_error error(std::string_view message) const { return error(number_, message); }
  std::runtime_error error(std::size_t line, std::string_view message) const {
    return error_at(file_name_, line, message);
  }
  // The value, if it is there and at most `highest`. Else throws an error that names `what`.
  std::uint64_t expect(std::optional<std::uint64_t> value, std::string_view what,
                       std::uint64_t highest = UINT64_MAX) const {
    if (!value || *value > highest) refuse(value, what, highest);
    return *value;
  }

 private:
  [[noreturn]] void refuse(std::optional<std::uint64_t> value, std::string_view what,
                           std::uint64_t highest) const;

  std::string_view rest_;
  std::string_view file_name_;
  TextStream* stream_ = nullptr;
  std::size_t until_feed_ = 0;  // of rest_, the bytes that are known to hold no line feed
  std::size_t number_ = 0;
  bool unfinished_ = false;
};

}  // namespace osmlash
