// What route --fail and --drain take out of use, in words and as marks.
#include <fmt/format.h>

#include <algorithm>

#include "cli/report/document.h"

namespace osmlash {
namespace {

// Every cable of a node, or with a port other than 0, the one in that port.
void mark_cables_at(const Fabric& fabric, PortRef at, Mark& mark) {
  const Node& node = fabric.nodes[at.node];
  for (const PortNumber port : node.ports.ids()) {
    const auto peer = node.ports[port].peer;
    if (!peer || (at.port != PortNumber{0} && port != at.port)) continue;
    const PortRef end = node.is_switch() ? PortRef{at.node, port} : *peer;
    if (fabric.nodes[end.node].is_switch()) mark.cables.push_back(end);
  }
}

std::string name_of_part(const Part& part) {
  const auto end = [](const Part::End& at) {
    return at.place.port == PortNumber{0} ? at.name
                                          : fmt::format("{} port {}", at.name, raw(at.place.port));
  };
  return part.far ? end(part.near) + " to " + end(*part.far) : end(part.near);
}

}  // namespace

std::string describe_failures(const Report& report) {
  const Assessment& before = *report.before;
  std::vector<std::string> parts;
  for (const Failure& failure : report.failures) {
    const auto peer = before.fabric.port(failure.at).peer;
    parts.push_back(peer ? fmt::format("the cable from {} to {}", before.labels.of(failure.at),
                                       before.labels.of(*peer))
                         : before.labels.of(failure.at.node));
  }
  return fmt::format("Without {}.", fmt::join(parts, " and "));
}

Section describe_lost_hosts(const Report& report) {
  const Assessment& before = *report.before;
  Section section{"Lost hosts", {hostlist_of(before.fabric, report.lost_hosts)}};
  Mark& mark = section.mark.emplace(Mark{section.title, MarkStyle::Lost, &before});
  for (const PortRef host : report.lost_hosts) {
    if (const auto end = on_switch(before.fabric, host)) mark.cables.push_back(*end);
  }
  return section;
}

Section describe_drains(std::span<const Drain> drains) {
  if (drains.empty()) return {"Drains", {"The drain file has no entry."}};
  Section section{"Drains", {}, "rlll", {{"Line", "Switch or cable", "State", ""}}};
  for (const Drain& drain : drains) {
    section.rows.push_back(
        {grouped(drain.entry.line),
         drain.part ? name_of_part(*drain.part) : drain.entry.text,
         {std::string(name_of(drain.state)), drain.is_faulty() ? Tone::Bad : Tone::Good},
         drain.reason});
  }
  return section;
}

std::vector<Mark> mark_outage(const Report& report) {
  const Fabric& fabric = report.before->fabric;
  Mark failed{"Cables that fail", MarkStyle::Absent, report.before};
  for (const Failure& failure : report.failures) mark_cables_at(fabric, failure.at, failed);
  Mark drained{"Drained cables", MarkStyle::Drained, report.before};
  for (const Drain& drain : report.drains.value_or(std::vector<Drain>{})) {
    if (drain.state != DrainState::InForce || !drain.part) continue;
    // Failures renumber the nodes, so Drain::at does not fit the fabric before them.
    const Place place = drain.part->near.place;
    const auto node = std::ranges::find(fabric.nodes, place.node, &Node::guid);
    mark_cables_at(fabric, {static_cast<NodeId>(node - fabric.nodes.begin()), place.port}, drained);
  }
  return {std::move(failed), std::move(drained)};
}

}  // namespace osmlash
