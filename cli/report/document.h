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
enum class MarkStyle : std::uint8_t { Loop, Weak, Slow, Absent, Drained, Busy };

// Cables that the page picks out in its drawing of one routing.
struct Mark {
  std::string title;  // for the legend; no two marks on one routing share it
  MarkStyle style{};
  const Assessment* routing = nullptr;
  std::vector<PortRef> cables = {};  // each as a cabled port of a switch; a loop leaves through it
};

struct Section {
  std::string title;
  std::vector<std::string> paragraphs = {};
  std::string_view alignment = {};  // for each column, 'l' or 'r'
  std::vector<Row> rows = {};       // the first is the heading, unless all its cells are empty
  std::optional<Mark> mark = {};    // with one cable for each row after the first

  bool has_heading() const;
};

struct Document {
  std::string_view subject;  // of the verdict, where a report shows two routings
  Cell verdict;
  std::vector<std::string> summary;
  std::vector<Section> overview;  // the checks and the figures
  std::vector<Section> details;
  std::vector<Mark> marks = {};  // besides those of the sections
};

Document compose(const Report& report);
std::string as_text(const Document& document, bool in_colour);

// A section for each kind of fault that the routing has.
std::vector<Section> describe_findings(const Assessment& routing);

// One for each different credit loop.
std::vector<Section> describe_loops(const Assessment& routing);

// The port by which a link leaves its switch.
PortRef port_of(const Assessment& routing, LinkId link);

// A table of cables, which the drawing marks too. Each row begins with a cable's two ends, and
// `from` is on a switch if either is.
Section cable_table(const Assessment& routing, const std::string& title, MarkStyle style,
                    std::string_view alignment, Row heading);
Row& add_cable(Section& table, const Assessment& routing, PortRef from);

// These two are for a report that has a routing before.
std::string describe_failures(const Report& report);
std::vector<Mark> mark_outage(const Report& report);

Section describe_schedule(const Report& report, const Plan& plan);
Section describe_drains(std::span<const Drain> drains);

// None unless the report is of two dumps.
std::vector<Section> describe_differences(const Report& report);

Section describe_jobs(const Report& report, const JobGains& gains);

// "1,234".
std::string grouped(std::uint64_t number);
// "1 switch", "1,234 switches".
std::string counted(std::uint64_t number, std::string_view one, std::string_view many);

}  // namespace osmlash
