#include "maintenance/drain_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "fabric/io/scanner.h"

namespace osmlash {
namespace {

std::string entry_in(std::string_view line) {
  std::string text = as_displayed(line);
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    quoted = quoted != (text[i] == '"');
    const bool starts_word = i == 0 || text[i - 1] == ' ' || text[i - 1] == '\t';
    if (text[i] == '#' && starts_word && !quoted) text.resize(i);
  }
  text.erase(text.find_last_not_of(" \t") + 1);
  return std::string(Scanner(text).rest());
}

}  // namespace

std::vector<DrainEntry> parse_drain_file(std::string_view text, std::string_view file_name) {
  std::vector<DrainEntry> entries;
  Lines lines(text, file_name);
  while (auto line = lines.next()) {
    std::string entry = entry_in(line->rest());
    if (entry.empty()) continue;
    if (entries.size() == limits::max_drain_entries) {
      throw lines.error(fmt::format("more than the limit of {} entries", entries.size()));
    }
    entries.push_back({lines.number(), std::move(entry)});
  }
  return entries;
}

bool is_drain_entry(std::string_view text) {
  return !text.empty() && printable(text) == text && entry_in(text) == text;
}

std::string edit_drain_file(std::string_view text, std::span<const std::size_t> remove,
                            std::span<const std::string> add) {
  const std::string_view line_end = text.find("\r\n") != std::string_view::npos ? "\r\n" : "\n";
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::string edited(text.starts_with(byte_order_mark) ? byte_order_mark : "");
  text.remove_prefix(edited.size());
  const std::size_t start = edited.size();
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = text.substr(0, end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
    if (std::ranges::count(remove, number) == 0) edited += line;
    text.remove_prefix(line.size());
  }
  if (edited.size() > start && edited.back() != '\n' && edited.back() != '\r') edited += line_end;
  for (const std::string& entry : add) edited.append(entry).append(line_end);
  return edited;
}

}  // namespace osmlash
