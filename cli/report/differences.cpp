// The cables that only one of two sources has.
#include "analysis/cabling.h"
#include "cli/report/document.h"

namespace osmlash {
namespace {

constexpr std::size_t differing_cables_shown = 20;

void add_cables_only_in(const Assessment& one, const Assessment& other, const std::string& source,
                        std::vector<Section>& sections) {
  std::vector<PortRef> cables = cables_not_in(other.fabric, one.fabric);
  if (cables.empty()) return;
  Section& section = sections.emplace_back(
      cable_table(one, "Cables only in " + source, MarkStyle::Absent, "ll", {"Between", "And"}));
  if (cables.size() > differing_cables_shown) {
    section.paragraphs.push_back("There are " + grouped(cables.size()) + "; --json lists all.");
    cables.resize(differing_cables_shown);
  }
  for (const PortRef end : cables) add_cable(section, one, end);
}

}  // namespace

std::vector<Section> describe_differences(const Report& report) {
  std::vector<Section> sections;
  if (!report.is_of_two_sources()) return sections;
  add_cables_only_in(*report.before, report.routing, report.before_source, sections);
  add_cables_only_in(report.routing, *report.before, report.source, sections);
  return sections;
}

}  // namespace osmlash
