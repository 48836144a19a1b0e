// A report for the terminal.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/text.h"
#include "cli/report/document.h"

namespace osmlash {
namespace {

constexpr std::size_t line_width = 100;

class TextWriter {
 public:
  explicit TextWriter(bool in_colour) : in_colour_(in_colour) {}

  std::string write(const Document& document) && {
    out_ += paint(printable(document.verdict.text), document.verdict.tone) + "\n\n";
    for (const std::string& line : document.summary) add_paragraph(line, "");
    for (const auto* part :
         {&document.lead, &document.jobs, &document.overview, &document.details}) {
      for (const Section& section : *part) add_section(section);
    }
    return std::move(out_);
  }

 private:
  std::string paint(const std::string& text, Tone tone) const {
    constexpr std::array<const char*, 4> codes{"", "1;32", "1;33", "1;31"};
    if (!in_colour_ || tone == Tone::Plain) return text;
    return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<std::size_t>(tone)], text);
  }

  // In characters: UTF-8 continuation bytes take no column.
  static std::size_t width_of(const std::string& text) {
    return static_cast<std::size_t>(
        std::ranges::count_if(text, [](unsigned char c) { return (c & 0xc0) != 0x80; }));
  }

  void add_paragraph(const std::string& paragraph, std::string_view indent) {
    const std::string text = printable(paragraph);
    std::string_view rest = text;
    while (rest.size() + indent.size() > line_width) {
      const std::size_t gap = rest.rfind(' ', line_width - indent.size());
      if (gap == std::string_view::npos) break;
      out_ += fmt::format("{}{}\n", indent, rest.substr(0, gap));
      rest.remove_prefix(gap + 1);
    }
    out_ += fmt::format("{}{}\n", indent, rest);
  }

  void add_section(const Section& section) {
    out_ += fmt::format("\n{}\n", printable(section.title));
    for (const std::string& paragraph : section.paragraphs) add_paragraph(paragraph, "  ");
    std::vector<std::size_t> widths(section.alignment.size());
    for (const Row& row : section.rows) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        widths[i] = std::max(widths[i], width_of(printable(row[i].text)));
      }
    }
    for (std::size_t r = section.has_heading() ? 0 : 1; r < section.rows.size(); ++r) {
      for (std::size_t i = 0; i < section.rows[r].size(); ++i) {
        const Cell& cell = section.rows[r][i];
        const std::string text = printable(cell.text);
        const std::string padding(widths[i] - width_of(text), ' ');
        const std::string painted = paint(text, cell.tone);
        out_ += "  " + (section.alignment[i] == 'r' ? padding + painted : painted + padding);
      }
      out_.erase(out_.find_last_not_of(' ') + 1);
      out_ += '\n';
    }
  }

  bool in_colour_;
  std::string out_;
};

}  // namespace

bool wants_colour() { return isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr; }

std::string as_text(const Document& document, bool in_colour) {
  return TextWriter(in_colour).write(document);
}

std::string as_text(const Report& report, bool in_colour) {
  return as_text(compose(report), in_colour);
}

}  // namespace osmlash
