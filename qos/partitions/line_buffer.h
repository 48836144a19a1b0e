// Where OpenSM's one line buffer makes it misread a well-formed file.
//
// It takes in 4094 bytes at a time and treats each piece as a line. And after a ';' that no member
// precedes, or an mgid with no flags, it steps over the end of the line and goes on reading: the
// comment if there is one, or else whatever an earlier, longer line left behind.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "qos/partitions/findings.h"

namespace osmlash::qos {

inline constexpr std::size_t opensm_line_bytes = 4094;

struct Line {
  explicit Line(std::string_view with_line_end);

  std::string_view whole;
  std::string_view code;     // up to the '#'
  std::string_view comment;  // from the '#'
  bool comment_is_read = false;

  bool too_long() const {
    return whole.size() - (whole.ends_with('\n') ? 1 : 0) > opensm_line_bytes;
  }
};

class LineBuffer {
 public:
  // What OpenSM finds past the end of the line that it has just loaded.
  std::string_view past_the_end(const Line& line) const;
  void remember(const Line& line);

 private:
  std::vector<Line> showing_;  // earlier lines that no later one has covered, longest first
};

// Reports a line that is too long, and breaks it before some of `entries` and within its comment.
void wrap_long_line(const Line& line, const std::vector<std::string_view>& entries,
                    Findings& findings);

}  // namespace osmlash::qos
