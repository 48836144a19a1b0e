#include "qos/partitions/line_buffer.h"

#include <fmt/core.h>

#include <algorithm>

#include "qos/partitions/words.h"

namespace osmlash::qos {

Line::Line(std::string_view with_line_end)
    : whole(with_line_end), code(cut(whole, '#').head), comment(whole.substr(code.size())) {}

std::string_view LineBuffer::past_the_end(const Line& line) const {
  if (!line.comment.empty()) return line.comment.substr(1);
  const std::size_t position = line.whole.size() + 1;
  const auto earlier = std::find_if(showing_.rbegin(), showing_.rend(),
                                    [&](const Line& old) { return old.whole.size() >= position; });
  if (earlier == showing_.rend()) return {};
  const std::string_view rest = earlier->whole.substr(position);
  // Parsing has put a terminator in place of each delimiter of the earlier line.
  if (position > earlier->code.size()) {
    return earlier->comment_is_read ? rest.substr(0, rest.find_first_of(",=")) : rest;
  }
  const bool in_mgid = earlier->code.substr(0, position).find("mgid") != std::string_view::npos;
  return rest.substr(0, rest.find_first_of(in_mgid ? ",=;#" : ",=;#:"));
}

void LineBuffer::remember(const Line& line) {
  if (line.too_long()) return;
  while (!showing_.empty() && showing_.back().whole.size() <= line.whole.size()) {
    showing_.pop_back();
  }
  showing_.push_back(line);
}

void wrap_long_line(const Line& line, const std::vector<std::string_view>& entries,
                    Findings& findings) {
  findings.error("long-line", line.whole.substr(opensm_line_bytes, 1),
                 fmt::format("the line has {} bytes, and OpenSM cuts it here, after {}; break it "
                             "into shorter lines, between members",
                             line.whole.size(), opensm_line_bytes));
  constexpr std::ptrdiff_t width = 80;
  const char* start = line.whole.data();
  for (const std::string_view entry : entries) {
    if (entry.data() - start < width) continue;
    findings.replace(start_of(entry), "\n");
    start = entry.data();
  }
  if (line.comment.empty()) return;
  if (!line.code.empty()) findings.replace(start_of(line.comment), "\n");
  constexpr std::size_t piece = opensm_line_bytes / 2;
  for (std::string_view rest = line.comment; rest.size() >= opensm_line_bytes;) {
    const std::size_t blank = rest.substr(0, piece).rfind(' ');
    rest.remove_prefix(blank != std::string_view::npos && blank > piece / 2 ? blank : piece);
    findings.replace(start_of(rest), "\n#");
  }
}

}  // namespace osmlash::qos
