#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "cli/partition_output.h"

namespace osmlash {
namespace {

std::string shown(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  return printable(text);
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string finding_as_text(std::string_view file, const qos::Finding& finding) {
  const std::string before = shown(finding.before);
  const std::string marked = shown(finding.marked);
  const std::string number = fmt::format("{:5}", finding.line);
  const std::string underline =
      std::string(qos::width_of(before), ' ') + "^" +
      std::string(std::max<std::size_t>(qos::width_of(marked), 1) - 1, '~');
  return fmt::format("{}:{}:{}: {}: {}\n{} | {}{}{}\n{} | {}\n", file, finding.line, finding.column,
                     name_of(finding.severity), finding.message, number, before, marked,
                     shown(finding.after), std::string(number.size(), ' '), underline);
}

}  // namespace

std::string review_as_text(std::string_view file, const qos::Review& review) {
  const std::string name = printable(file);
  std::string text;
  for (const qos::Finding& finding : review.findings) text += finding_as_text(name, finding);
  text += fmt::format("{}: {}, {}", name, count_of(review.errors, "error"),
                      count_of(review.warnings, "warning"));
  if (const std::size_t more = review.errors + review.warnings - review.findings.size()) {
    text += fmt::format(" ({} not shown)", more);
  }
  if (review.verdict == qos::Verdict::Rejected) return text + "; the file cannot be used\n";
  return text + fmt::format("; {}, {}\n", count_of(review.partitions.size(), "partition"),
                            count_of(review.groups.size(), "multicast group"));
}

std::string codes_as_text() {
  std::vector<qos::Code> by_speed(qos::rates().codes.begin(), qos::rates().codes.end());
  std::ranges::sort(by_speed, {}, &qos::Code::amount);
  const auto row = [](const qos::Scale& scale, const qos::Code& code) {
    std::string line =
        fmt::format("{:<8}{:>11}", scale.setting(code.number), scale.meaning(code.number));
    if (!code.links.empty()) line += fmt::format("  {}", code.links);
    if (code.number == scale.fallback) line += "  (default)";
    if (code.number > qos::highest_rate_3_3_23) {
      line += fmt::format("  (needs OpenSM {})", qos::release_for_rate(code.number));
    }
    return line + "\n";
  };
  std::string text;
  for (const qos::Code& code : by_speed) text += row(qos::rates(), code);
  text += "\n";
  for (const qos::Code& code : qos::mtus().codes) text += row(qos::mtus(), code);
  return text;
}

}  // namespace osmlash
