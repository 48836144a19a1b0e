#include "qos/partitions/guard.h"

#include <fmt/core.h>

#include <utility>

#include "base/limits.h"

namespace osmlash::qos {
namespace {

namespace fs = std::filesystem;

void note_findings(const Review& review, const fs::path& file, bool repairing,
                   std::vector<Note>& notes) {
  for (const Finding& finding : review.findings) {
    std::string text =
        fmt::format("{}:{}:{}: {}", file.string(), finding.line, finding.column, finding.message);
    if (repairing && !finding.repair.empty()) text += "; running as " + finding.repair;
    notes.push_back({finding.severity == Severity::Error ? Level::Error : Level::Warning, text});
  }
  if (const std::size_t more = review.errors + review.warnings - review.findings.size()) {
    notes.push_back(
        {Level::Warning, fmt::format("{}: {} more findings like these", file.string(), more)});
  }
}

}  // namespace

struct Guard::Reading {
  std::string text;
  Review review;
  bool missing = false;

  bool defines_nothing() const { return review.verdict == Verdict::Empty; }
  bool rejected() const { return review.verdict == Verdict::Rejected; }
};

Guard::Guard(fs::path file, const fs::path& cache_dir, std::string_view instance)
    : file_(std::move(file)), last_good_(cache_dir, fs::absolute(file_), instance) {}

Guard::Reading Guard::read(const Subnet& subnet, bool repairing, std::vector<Note>& notes) const {
  Reading reading;
  std::error_code ignored;
  // A dangling link is not missing: it says that there should be a file.
  reading.missing = fs::symlink_status(file_, ignored).type() == fs::file_type::not_found;
  try {
    if (!reading.missing && file_ != "/dev/null") {
      reading.text = read_regular_file(file_, limits::max_partitions_bytes);
    }
  } catch (const std::runtime_error& problem) {
    notes.push_back({Level::Error, problem.what()});
    reading.review = review("", subnet);
    reading.review.verdict = Verdict::Rejected;
    return reading;
  }
  reading.review = review(reading.text, subnet);
  if (!reading.missing) note_findings(reading.review, file_, repairing, notes);
  return reading;
}

bool Guard::is_trustworthy(const Reading& reading) const {
  if (reading.review.verdict != Verdict::Unfinished) {
    return reading.review.verdict == Verdict::Usable;
  }
  // OpenSM accepts a file without its last ';', so hold one back only if it looks half saved.
  const auto& good = last_good_.text();
  if (!good || *good == reading.text) return true;
  return reading.text.ends_with('\n') && !good->starts_with(reading.text);
}

Review Guard::opensm_default(const Subnet& subnet, std::vector<Note>& notes) const {
  Review open = review("Default=0x7fff,ipoib:ALL=full;", subnet);
  for (const Finding& finding : open.findings) {
    notes.push_back({Level::Warning, fmt::format("with no partition defined in {}, {}",
                                                 file_.string(), finding.message)});
  }
  return open;
}

Review Guard::fall_back(Reading& reading, const Subnet& subnet, std::vector<Note>& notes) const {
  const std::string problem = fmt::format("{} {}", file_.string(),
                                          reading.missing             ? "is missing"
                                          : reading.defines_nothing() ? "is empty"
                                          : reading.rejected()        ? "cannot be used"
                                                                      : "looks half saved");
  if (const auto& good = last_good_.text()) {
    notes.push_back({reading.rejected() ? Level::Error : Level::Warning,
                     fmt::format("{}; the last good file stays in force ({})", problem,
                                 last_good_.path().string())});
    reading.text = *good;
    return review(*good, subnet);
  }
  // A damaged last good file still shows that this subnet had partitions.
  if (reading.defines_nothing() && last_good_.damage().empty())
    return opensm_default(subnet, notes);
  if (!last_good_.damage().empty()) notes.push_back({Level::Error, last_good_.damage()});
  notes.push_back({Level::Error,
                   problem + ", and there is no last good file; only its sound definitions apply, "
                             "and ports that they leave out can reach the SM alone"});
  return std::move(reading.review);
}

Decision Guard::repair(const Subnet& subnet) {
  Decision decision;
  Reading reading = read(subnet, true, decision.notes);
  if (is_trustworthy(reading)) {
    decision.notes.push_back(
        {Level::Info,
         fmt::format("{} is checked and in force (partitions: {}, multicast groups: {})",
                     file_.string(), reading.review.partitions.size(),
                     reading.review.groups.size())});
    try {
      last_good_.keep(reading.text);
    } catch (const std::runtime_error& problem) {
      decision.notes.push_back(
          {Level::Warning,
           fmt::format("{}; the last good partitions will not outlast a restart", problem.what())});
    }
  } else {
    decision.fell_back = !reading.defines_nothing() || last_good_.text().has_value();
    reading.review = fall_back(reading, subnet, decision.notes);
  }
  decision.for_opensm = std::move(reading.review.for_opensm);
  decision.groups = std::move(reading.review.groups);
  decision.edited = std::exchange(previous_text_, reading.text) != reading.text;
  return decision;
}

Decision Guard::warn(const Subnet& subnet) const {
  Decision decision;
  Reading reading = read(subnet, false, decision.notes);
  if (reading.rejected()) {
    decision.notes.push_back(
        {Level::Error,
         fmt::format("OpenSM reads {} unrepaired and may make every port a full member of the "
                     "default partition; osmlash.partitions=repair prevents that",
                     file_.string())});
  } else if (reading.defines_nothing()) {
    decision.groups = opensm_default(subnet, decision.notes).groups;
  } else if (reading.review.errors == 0) {
    decision.groups = std::move(reading.review.groups);
  }
  return decision;
}

}  // namespace osmlash::qos
