// A report in words and tables, which the terminal and the page both show. All text is raw: whoever
// shows it escapes it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/report/report.h"

namespace osmlash {

enum class Tone : std::uint8_t { Plain, Good, Warning, Bad };

struct Cell {
  // Implicit, so that a row is a list of strings.
  Cell(std::string words, Tone mood = Tone::Plain) : text(std::move(words)), tone(mood) {}
  Cell(const char* words, Tone mood = Tone::Plain) : Cell(std::string(words), mood) {}

  std::string text;
  Tone tone;
};

using Row = std::vector<Cell>;

// Each is a class of that name in page/style.css.
enum class MarkStyle : std::uint8_t {
  Loop,
  Weak,
  Slow,
  Absent,
  Drained,
  Busy,
  Limit,
  Lost,
  Miscabled
};

// Cables that the page picks out in its drawing of one routing.
struct Mark {
  std::string title;  // for the legend; no two marks on one routing share it
  MarkStyle style{};
  const Assessment* routing = nullptr;
  std::vector<PortRef> cables = {};  // each as a switch's port, which a loop leaves through
};

// What the page selects in its drawing when the reader chooses a row.
struct Pick {
  const Assessment* routing = nullptr;
  std::vector<PortRef> cables = {};  // each as a switch's port; port 0 is the whole switch
  std::string caption = {};
};

struct Section {
  std::string title;
  std::vector<std::string> paragraphs = {};
  std::string alignment = {};  // for each column, 'l' or 'r'
  std::vector<Row> rows = {};  // the first is the heading, unless all its cells are empty
  std::optional<Mark> mark = {};
  std::vector<Pick> picks = {};  // none, or one for each row after the first

  bool has_heading() const;
};

struct Document {
  std::string_view subject;  // of the verdict, where a report shows two routings
  Cell verdict;
  std::vector<std::string> summary;
  std::vector<Section> overview = {};  // the checks and the other figures
  std::vector<Section> details = {};
  std::vector<Section> lead = {};  // completion time, which comes before the overview
  std::vector<Section> jobs = {};
  std::vector<Mark> marks = {};  // besides those of the sections
};

Document compose(const Report& report);
std::string as_text(const Document& document, bool in_colour);

// These three make the head of a report.
std::string_view subject_of(const Report& report);
Cell headline_of(const Report& report);
std::vector<std::string> summary_of(const Report& report);

Section describe_completion(const Report& report);
Section describe_limits(const Report& report);
Section describe_jobs(const Report& report);
// "flood 1.25, ring 2.00".
std::string speedups_of(const JobCompletion& before, const JobCompletion& after);

Section describe_islands(const Assessment& routing);
Section describe_cabling(const Assessment& routing, const std::string& title,
                         std::span<const CablingFinding> findings);

// A section for each kind of fault that the routing has.
std::vector<Section> describe_findings(const Assessment& routing);

// One for each different credit loop.
std::vector<Section> describe_loops(const Assessment& routing);

// The port by which a link leaves its switch.
PortRef port_of(const Assessment& routing, LinkId link);

// The port itself, or that of the switch that it is cabled to. Only switches are drawn.
std::optional<PortRef> on_switch(const Fabric& fabric, PortRef port);

// A table of cables, which the drawing marks too. Each row begins with a cable's two ends.
Section cable_table(const Assessment& routing, const std::string& title, MarkStyle style,
                    std::string alignment, Row heading);
Row& add_cable(Section& table, const Assessment& routing, PortRef from);

// These three are for a report that has a routing before.
std::string describe_failures(const Report& report);
Section describe_lost_hosts(const Report& report);
std::vector<Mark> mark_outage(const Report& report);

Section describe_schedule(const Report& report, const Plan& plan);
Section describe_drains(std::span<const Drain> drains);

// None unless the report is of two sources.
std::vector<Section> describe_differences(const Report& report);

// Bytes of a hostlist in a table.
inline constexpr std::size_t names_shown = 60;
// With "..." in place of what passes that many bytes.
std::string shortened(const std::string& text, std::size_t most);

// "1,234".
std::string grouped(std::uint64_t number);
// "1 switch", "1,234 switches".
std::string counted(std::uint64_t number, std::string_view one, std::string_view many);

}  // namespace osmlash
