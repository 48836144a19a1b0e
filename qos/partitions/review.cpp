#include "qos/partitions/review.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.h"
#include "qos/partitions/code_check.h"
#include "qos/partitions/member_check.h"
#include "qos/partitions/plain_text.h"
#include "qos/partitions/reader.h"
#include "qos/partitions/writer.h"

namespace osmlash::qos {
namespace {

bool is_readable(std::string_view text, Findings& findings) {
  if (has_utf16_mark(text)) {
    findings.reject("encoding", start_of(text),
                    "the file is UTF-16 that is damaged or cut short; save it again as UTF-8");
    return false;
  }
  if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos) {
    findings.reject("encoding", text.substr(nul, 1),
                    "the file has a NUL byte, so it is damaged or in an encoding such as UTF-16; "
                    "save it as UTF-8");
    return false;
  }
  const auto entries =
      std::ranges::count_if(text, [](char c) { return c == ',' || c == ';' || c == '\n'; });
  if (static_cast<std::size_t>(entries) <= limits::max_partitions_entries) return true;
  findings.reject("too-large", start_of(text),
                  fmt::format("the file has {} lines, commas and semicolons; the limit is {}",
                              entries, limits::max_partitions_entries));
  return false;
}

void note_lost_sls(const std::vector<Definition>& definitions, Findings& findings) {
  for (const Definition& definition : definitions) {
    if (definition.flags.sl.value_or(0) == 0) continue;
    findings.warn("sl-without-qos", definition.where,
                  fmt::format("sl={} of partition {} has no effect without -Q (qos TRUE)",
                              *definition.flags.sl, definition.name));
  }
}

Verdict verdict_on(const Definitions& definitions, const Findings& findings) {
  if (findings.rejected()) return Verdict::Rejected;
  if (definitions.sound.empty()) return Verdict::Empty;
  return definitions.unfinished ? Verdict::Unfinished : Verdict::Usable;
}

}  // namespace

Review review(std::string_view bytes, const Subnet& subnet) {
  const PlainText plain = plain_text(bytes);
  const std::string_view text = plain.text;
  Findings findings(text);
  for (const auto& [what, offset] : plain.undone) {
    findings.warn("encoding", text.substr(offset, 0),
                  fmt::format("the file has {}, which OpenSM misreads unless osmlash repairs the "
                              "file; save it as plain UTF-8 with Unix line ends",
                              what));
  }

  Definitions definitions;
  if (is_readable(text, findings)) definitions = read_definitions(text, findings);
  assign_pkeys(definitions.sound, subnet, findings);
  if (!subnet.qos) note_lost_sls(definitions.sound, findings);
  Review result;
  result.partitions = merge_partitions(definitions.sound);
  check_codes(definitions.sound, result.partitions, subnet, findings);
  check_members(definitions.sound, result.partitions, subnet, findings);
  result.groups = make_groups(definitions.sound, findings);
  result.for_opensm = write_for_opensm(definitions.sound);

  result.verdict = verdict_on(definitions, findings);
  if (result.verdict == Verdict::Empty) {
    findings.warn("empty", start_of(text),
                  "the file defines no partition, which to OpenSM makes every port a full member "
                  "of the default one; if you mean that, write Default=0x7fff,ipoib:ALL=full;");
  }
  result.findings = findings.listed();
  result.errors = findings.count(Severity::Error);
  result.warnings = findings.count(Severity::Warning);
  result.edited = findings.edited_text();
  return result;
}

std::string corrected(std::string_view bytes, const Subnet& subnet) {
  // An edit moves text within OpenSM's line buffer, which can call for another edit.
  constexpr int rounds = 8;
  std::string text(bytes);
  for (int round = 0; round < rounds; ++round) {
    std::string edited = review(text, subnet).edited;
    if (edited == text) break;
    text = std::move(edited);
  }
  return text;
}

}  // namespace osmlash::qos
