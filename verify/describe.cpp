#include "verify/describe.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "verify/checker.h"

namespace osmlash {

using namespace verify;

namespace {

// Names need not be unique, so the GUID goes with them.
std::string label(const Node& node) {
  return fmt::format("\"{}\" ({:#018x})", printable(node.name), raw(node.guid));
}

std::string label(const Fabric& fabric, PortRef at) {
  return fmt::format("{} port {}", label(fabric.nodes[at.node]), raw(at.port));
}

std::string label(const Fabric& fabric, const SwitchGraph& graph, Lid lid) {
  const auto owner = std::ranges::find_if(graph.endpoints, [&](const Endpoint& end) {
    return lid >= end.base_lid && raw(lid) < raw(end.base_lid) + end.lid_count;
  });
  if (owner == graph.endpoints.end()) return fmt::format("LID {}", raw(lid));
  return fmt::format("\"{}\" (LID {})", printable(fabric.nodes[owner->port.node].name), raw(lid));
}

std::string label(const Fabric& fabric, const SwitchGraph& graph, LidPair pair) {
  return fmt::format("from {} to {}", label(fabric, graph, pair.source),
                     label(fabric, graph, pair.destination));
}

// Such as "0,2-5".
std::string ranges_in(unsigned set) {
  std::string text;
  while (set != 0) {
    const int first = std::countr_zero(set);
    const int end = first + std::countr_one(set >> first);
    text += fmt::format("{}{}", text.empty() ? "" : ",", first);
    if (end > first + 1) text += fmt::format("-{}", end - 1);
    set = set >> end << end;
  }
  return text;
}

std::string describe_step(const Fabric& fabric, const SwitchGraph& graph, const LoopStep& step) {
  const Link& link = graph.links[step.link];
  std::string line = fmt::format(
      "  {} -> {} on VL {}", label(fabric, {graph.switches[link.from].node, link.from_port}),
      label(fabric, {graph.switches[link.to].node, link.to_port}), raw(step.vl));
  if (step.pair) line += ", held by packets " + label(fabric, graph, *step.pair);
  if (step.mlid) line += fmt::format(", held by multicast to MLID {:#06x}", raw(*step.mlid));
  return line;
}

void describe_loop(const Fabric& fabric, const SwitchGraph& graph,
                   const std::vector<LoopStep>& loop, std::vector<std::string>& lines) {
  if (loop.empty()) return;
  lines.push_back(
      fmt::format("credit loop of {} links, each of which waits for the next:", loop.size()));
  for (const LoopStep& step : loop) lines.push_back(describe_step(fabric, graph, step));
}

}  // namespace

std::string verify::describe_drop(const Lanes& lanes, PortRef port, const Drop& drop) {
  const std::string place = label(lanes.fabric, port);
  if (drop.circulates) return place + " sends multicast back into its own switch";
  std::string mapping = fmt::format("{} drops packets: it maps SL {} to VL {}", place,
                                    ranges_in(lanes.members_of(drop.classes)), ranges_in(drop.vls));
  if (drop.vls == 1U << raw(drop_vl)) return mapping;
  return fmt::format(
      "{}, but operates only VL {}", mapping,
      ranges_in((1U << std::clamp<unsigned>(lanes.fabric.port(port).data_vls, 1, 15)) - 1));
}

std::vector<std::string> describe(const Fabric& fabric, const SwitchGraph& graph,
                                  const Verdict& verdict) {
  std::vector<std::string> lines;
  for (const LidPair pair : verdict.lost_examples) {
    lines.push_back("no route " + label(fabric, graph, pair));
  }
  if (verdict.lost_pairs > verdict.lost_examples.size()) {
    lines.push_back(fmt::format("{} pairs in all have no route", verdict.lost_pairs));
  }
  lines.insert(lines.end(), verdict.drop_examples.begin(), verdict.drop_examples.end());
  if (verdict.dropped_turns > verdict.drop_examples.size()) {
    lines.push_back(fmt::format("{} ports in all drop packets", verdict.dropped_turns));
  }
  describe_loop(fabric, graph, verdict.loop, lines);
  return lines;
}

}  // namespace osmlash
