#include "cli/path_report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace osmlash {
namespace {

using PathJson = nlohmann::ordered_json;

std::string fate_in_words(const PathReport& report, const Labels& labels) {
  const Trace& trace = report.trace;
  const std::string& node = labels.of(trace.last.node);
  switch (trace.end) {
    case TraceEnd::Delivered:
      return fmt::format("Delivered, over {}.", counted(trace.hops.size(), "cable", "cables"));
    case TraceEnd::NoEntry:
      return fmt::format("Lost: {} has no entry for LID {}.", node, raw(report.pair.destination));
    case TraceEnd::NoCable:
      return fmt::format("Lost: it is sent to {}, which has no cable.", labels.of(trace.last));
    case TraceEnd::WrongNode:
      return fmt::format("Lost: it ends at {}.", labels.of(trace.last));
    case TraceEnd::Circles:
      return fmt::format("Lost: it comes back to {}, and circles.", node);
    case TraceEnd::Dropped:
      break;
  }
  return fmt::format("Lost: {} maps SL {} to a VL that carries no data.", labels.of(trace.last),
                     raw(report.sl));
}

template <class Items, class Name>
std::string first_few(const Items& items, Name name_of_item) {
  std::vector<std::string> names;
  for (const auto& item : items) {
    if (names.size() == limits::max_examples) break;
    names.push_back(name_of_item(item));
  }
  const std::size_t more = items.size() - names.size();
  return fmt::format("{}{}", fmt::join(names, ", "),
                     more > 0 ? " and " + grouped(more) + " more" : "");
}

PathJson end_json(const Fabric& fabric, PortRef at) {
  const Node& node = fabric.nodes[at.node];
  return {{"name", node.name}, {"guid", hex_of(node.guid)}, {"port", raw(at.port)}};
}

PathJson host_json(const Fabric& fabric, PortRef at, Lid lid) {
  PathJson json = end_json(fabric, at);
  json["lid"] = raw(lid);
  return json;
}

PathJson use_json(const Fabric& fabric, const CableUse& use) {
  PathJson json{{"senders", PathJson::array()}, {"receivers", PathJson::array()}};
  for (const Endpoint* host : use.senders) {
    json["senders"].push_back(host_json(fabric, host->port, host->base_lid));
  }
  for (const auto& [host, lid] : use.receivers) {
    json["receivers"].push_back(host_json(fabric, host->port, lid));
  }
  return json;
}

std::string path_document(const std::string& source, const PathJson& fields) {
  PathJson whole{{"format", 1}, {"command", "path"}, {"source", source}};
  whole.update(fields);
  return whole.dump(2, ' ', false, PathJson::error_handler_t::replace) + "\n";
}

}  // namespace

std::uint64_t CableReport::Direction::pairs() const {
  std::uint64_t sum = 0;
  for (const CableUse& use : uses) sum += use.pairs();
  return sum;
}

Document compose(const PathReport& report) {
  const Fabric& fabric = report.dumps.fabric;
  const Labels labels(fabric, report.dumps.graph);
  const bool delivered = report.trace.end == TraceEnd::Delivered;
  Document document{
      "",
      {fate_in_words(report, labels), delivered ? Tone::Good : Tone::Bad},
      {fmt::format("{}: from {} to {}, on SL {}.", report.source, labels.of(report.pair.source),
                   labels.of(report.pair.destination), raw(report.sl))},
      {},
      {}};
  Section hops{"Hops", {}, "lrlrrlr", {{"From", "Port", "To", "Port", "VL", "Speed", "Pairs"}}};
  for (const PathHop& hop : report.trace.hops) {
    hops.rows.push_back({labels.of(hop.from.node), grouped(raw(hop.from.port)),
                         labels.of(hop.to.node), grouped(raw(hop.to.port)),
                         hop.vl ? grouped(raw(*hop.vl)) : "?", rate_name_of(fabric.port(hop.from)),
                         hop.link != no_link ? grouped(report.load[hop.link]) : ""});
  }
  if (!report.trace.hops.empty()) document.overview.push_back(std::move(hops));
  if (!report.not_checked.empty()) document.details.push_back({"Not checked", report.not_checked});
  return document;
}

Document compose(const CableReport& report) {
  const Labels labels(report.dumps.fabric, report.dumps.graph);
  const auto& [out, back] = report.directions;
  Document document{
      "",
      counted(out.pairs() + back.pairs(), "pair of hosts uses", "pairs of hosts use") +
          " the cable.",
      {fmt::format("{}: {} to {}, {}. --json lists every host.", report.source, labels.of(out.from),
                   labels.of(out.to), rate_name_of(report.dumps.fabric.port(out.from)))},
      {},
      {}};
  const auto sender = [&](const Endpoint* host) { return labels.of(host->port.node); };
  const auto receiver = [&](const CableUse::Receiver& to) { return labels.of(to.lid); };
  for (const CableReport::Direction& direction : report.directions) {
    Section& section = document.overview.emplace_back(
        Section{fmt::format("From {} to {}: {}", labels.of(direction.from), labels.of(direction.to),
                            counted(direction.pairs(), "pair", "pairs"))});
    for (const CableUse& use : direction.uses) {
      section.paragraphs.push_back("From " + first_few(use.senders, sender));
      section.paragraphs.push_back("  to " + first_few(use.receivers, receiver));
    }
  }
  return document;
}

std::string as_json(const PathReport& report) {
  const Fabric& fabric = report.dumps.fabric;
  PathJson hops = PathJson::array();
  for (const PathHop& hop : report.trace.hops) {
    const Port& port = fabric.port(hop.from);
    hops.push_back({{"from", end_json(fabric, hop.from)},
                    {"to", end_json(fabric, hop.to)},
                    {"vl", hop.vl ? PathJson(raw(*hop.vl)) : PathJson()},
                    {"width", port.width},
                    {"gbps", port.mbps != 0 ? PathJson(port.mbps / 1000.0) : PathJson()},
                    {"load", hop.link != no_link ? PathJson(report.load[hop.link]) : PathJson()}});
  }
  return path_document(report.source,
                       {{"delivered", report.trace.end == TraceEnd::Delivered},
                        {"verdict", fate_in_words(report, Labels(fabric, report.dumps.graph))},
                        {"source_lid", raw(report.pair.source)},
                        {"destination_lid", raw(report.pair.destination)},
                        {"sl", raw(report.sl)},
                        {"hops", hops},
                        {"not_checked", report.not_checked}});
}

std::string as_json(const CableReport& report) {
  const Fabric& fabric = report.dumps.fabric;
  PathJson directions = PathJson::array();
  for (const CableReport::Direction& direction : report.directions) {
    PathJson groups = PathJson::array();
    for (const CableUse& use : direction.uses) groups.push_back(use_json(fabric, use));
    directions.push_back({{"from", end_json(fabric, direction.from)},
                          {"to", end_json(fabric, direction.to)},
                          {"pairs", direction.pairs()},
                          {"groups", groups}});
  }
  return path_document(report.source, {{"directions", directions}});
}

}  // namespace osmlash
