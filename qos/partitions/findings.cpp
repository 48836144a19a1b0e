#include "qos/partitions/findings.h"

#include <algorithm>

#include "base/limits.h"

namespace osmlash::qos {
namespace {

void quote_line(Finding& finding, std::string_view before, std::string_view from_place,
                std::size_t marked_bytes) {
  constexpr std::size_t context = 80;
  finding.before = before.size() > context
                       ? "..." + std::string(before.substr(before.size() - context))
                       : std::string(before);
  std::string_view rest = from_place.substr(0, 2 * context);
  const std::size_t line_end = rest.find('\n');
  const bool shortened = line_end == std::string_view::npos && rest.size() < from_place.size();
  rest = rest.substr(0, line_end);
  finding.marked = rest.substr(0, marked_bytes);
  finding.after = std::string(rest.substr(finding.marked.size())) + (shortened ? "..." : "");
}

}  // namespace

std::string_view name_of(Severity severity) {
  return severity == Severity::Error ? "error" : "warning";
}

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

void Findings::add(Severity severity, std::string_view kind, std::string_view where,
                   std::string message, std::string repair) {
  if (++counts_[{severity, kind}] > limits::max_partitions_findings) return;
  Finding finding;
  finding.severity = severity;
  finding.kind = kind;
  finding.message = std::move(message);
  finding.repair = std::move(repair);
  placed_.emplace(offset_of(where), Placed{where, std::move(finding)});
}

void Findings::replace(std::string_view where, std::string replacement) {
  edits_.emplace(offset_of(where), Edit{where.size(), std::move(replacement)});
}

std::size_t Findings::count(Severity severity) const {
  std::size_t total = 0;
  for (const auto& [key, count] : counts_) total += key.first == severity ? count : 0;
  return total;
}

std::vector<Finding> Findings::listed() const {
  std::vector<Finding> findings;
  std::size_t line = 1;
  std::size_t column = 1;
  std::size_t line_start = 0;
  std::size_t passed = 0;
  for (const auto& [offset, placed] : placed_) {
    for (; passed < offset; ++passed) {
      if (text_[passed] != '\n') {
        column += width_of(text_.substr(passed, 1));
        continue;
      }
      ++line;
      column = 1;
      line_start = passed + 1;
    }
    Finding& finding = findings.emplace_back(placed.finding);
    finding.line = line;
    finding.column = column;
    quote_line(finding, text_.substr(line_start, offset - line_start), text_.substr(offset),
               placed.where.size());
  }
  return findings;
}

std::string Findings::edited_text() const {
  std::string result;
  std::size_t copied = 0;
  for (const auto& [offset, edit] : edits_) {
    if (offset < copied) continue;  // inside text that an earlier edit replaced
    result.append(text_.substr(copied, offset - copied)).append(edit.replacement);
    copied = offset + edit.length;
  }
  return result.append(text_.substr(copied));
}

}  // namespace osmlash::qos
