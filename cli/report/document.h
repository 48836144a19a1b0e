// A report in words and tables, which the terminal and the page both show. All text is raw: whoever
// shows it escapes it.
#pragma once

#include <cstdint>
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

struct Section {
  std::string title;
  std::vector<std::string> paragraphs = {};
  std::string_view alignment = {};  // for each column, 'l' or 'r'
  std::vector<Row> rows = {};       // the first is the heading, unless all its cells are empty

  bool has_heading() const;
};

struct Document {
  Cell verdict;
  std::vector<std::string> summary;
  std::vector<Section> overview;  // the checks and the figures
  std::vector<Section> details;
};

Document compose(const Report& report);

// A section for each kind of fault that the routing has.
std::vector<Section> describe_findings(const Assessment& routing);

// "1,234".
std::string grouped(std::uint64_t number);
// "1 switch", "1,234 switches".
std::string counted(std::uint64_t number, std::string_view one, std::string_view many);

}  // namespace osmlash
