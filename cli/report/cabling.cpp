// What is wrong with the cables, whatever the routing: islands, and the cabling check.
#include <fmt/core.h>

#include <algorithm>

#include "cli/report/document.h"

namespace osmlash {
namespace {

constexpr std::size_t islands_shown = 20;
constexpr std::size_t cabling_findings_shown = 10;

}  // namespace

// The largest is not marked: it is the fabric, and the others are cut off from it.
Section describe_islands(const Assessment& routing) {
  const std::vector<Island>& islands = routing.islands;
  Section section{"Parts of the fabric",
                  {fmt::format("No cable joins these {} parts.{}", grouped(islands.size()),
                               islands.size() > islands_shown ? " --json lists all." : "")},
                  "rrrl",
                  {{"Part", "Switches", "Hosts", "Names"}},
                  Mark{"Cut off", MarkStyle::Lost, &routing}};
  for (std::size_t i = 0; i < std::min(islands.size(), islands_shown); ++i) {
    const Island& island = islands[i];
    section.rows.push_back({grouped(i + 1), grouped(island.switches.size()),
                            grouped(island.hosts.size()),
                            Cell(shortened(hostlist_of(routing.fabric, island.hosts), names_shown),
                                 i == 0 ? Tone::Plain : Tone::Bad)});
    Pick& pick = section.picks.emplace_back(Pick{&routing, {}, "Part " + grouped(i + 1)});
    for (const SwitchId sw : island.switches) {
      pick.cables.push_back({routing.graph.switches[sw].node, PortNumber{0}});
      if (i > 0 && section.mark) section.mark->cables.push_back(pick.cables.back());
    }
  }
  return section;
}

Section describe_cabling(const Assessment& routing, const std::string& title,
                         std::span<const CablingFinding> findings) {
  Section section{title};
  Mark& mark = section.mark.emplace(Mark{title, MarkStyle::Miscabled, &routing});
  for (const CablingFinding& one :
       findings.first(std::min(findings.size(), cabling_findings_shown))) {
    section.paragraphs.push_back(one.what + " " + one.cost);
    for (const PortRef port : one.ports) {
      if (const auto end = on_switch(routing.fabric, port)) mark.cables.push_back(*end);
    }
  }
  if (findings.size() > cabling_findings_shown) {
    section.paragraphs.push_back(
        fmt::format("There are {}; --json lists all.", grouped(findings.size())));
  }
  if (findings.empty()) section.paragraphs.emplace_back("None.");
  return section;
}

}  // namespace osmlash
