// The drain file: a switch or a cable on each line, as for --fail. A # outside quotes, at the start
// of a word, begins a comment.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace osmlash {

struct DrainEntry {
  std::size_t line = 0;
  std::string text;
};

// Throws std::runtime_error, naming the file and the line, for a file that is not text or has too
// many entries.
std::vector<DrainEntry> parse_drain_file(std::string_view text, std::string_view file_name);

// Whether a line with this text would be read as just that.
bool is_drain_entry(std::string_view text);

// Without the lines of these numbers, and with new ones at the end. All else stays as it was.
std::string edit_drain_file(std::string_view text, std::span<const std::size_t> remove,
                            std::span<const std::string> add);

}  // namespace osmlash
