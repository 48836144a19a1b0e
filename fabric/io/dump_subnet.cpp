// opensm-subnet.lst has a line for each end of each cable, or from some tools for one end:
//
//   { CA Ports:01 SystemGUID:... NodeGUID:... PortGUID:... VenID:... DevID:... Rev:... {name}
//   LID:0004 PN:01 } { SW Ports:24 ... {name} LID:0003 PN:0A } PHY=4x LOG=ACT SPD=25
#include <fmt/core.h>

#include "base/limits.h"
#include "base/text.h"
#include "fabric/io/dump_formats.h"
#include "fabric/io/fabric_draft.h"
#include "fabric/io/port_list.h"
#include "fabric/io/topology_formats.h"
#include "fabric/link_rate.h"

namespace osmlash {
namespace dump {
namespace {

// OpenSM pads the 16 bits with zeros on the right, for the far end of a cable.
std::uint16_t device_id_of(std::uint64_t field) {
  return static_cast<std::uint16_t>(field > UINT16_MAX ? field >> 16U : field);
}

ListedPort take_end(const Lines& lines, Scanner& line) {
  const auto field = [&](std::string_view key, std::uint64_t highest = UINT64_MAX) {
    return lines.expect(line.until(key) && line.take(":") ? line.hex() : std::nullopt, key,
                        highest);
  };
  ListedPort end;
  line.take("{");
  end.kind = line.take("SW") ? NodeKind::Switch : line.take("Rt") ? NodeKind::Router : NodeKind::Ca;
  end.highest_port = static_cast<unsigned>(field("Ports", limits::max_port));
  end.node_guid = Guid{field("NodeGUID")};
  end.guid = Guid{field("PortGUID")};
  Scanner device(line.until("{").value_or(""));
  if (device.until("DevID:")) end.device_id = device_id_of(device.hex().value_or(0));
  const auto name = line.until("} LID:");
  end.name = name.value_or("");
  end.lid = unicast_lid_or_none(lines.expect(name ? line.hex() : std::nullopt, "LID"));
  end.number = static_cast<PortNumber>(field("PN", end.highest_port));
  line.take("}");
  return end;
}

LaneSpeed lane_speed_in(Scanner line) {
  if (!line.until("SPD=")) return {};
  if (line.take("2.5")) return lane_speed_named("SDR");
  const auto gbps = line.decimal();
  return gbps ? lane_speed_of_signal(static_cast<double>(*gbps)) : lane_speed_named(line.word());
}

PortLine read_cable(const Lines& lines, Scanner line) {
  PortLine cable(lines);
  cable.near = take_end(lines, line);
  cable.far = take_end(lines, line);
  const auto width = line.take("PHY=") ? line.decimal() : std::nullopt;
  if (width && is_link_width(*width)) cable.width = static_cast<std::uint8_t>(*width);
  cable.speed = lane_speed_in(line);
  if (lines.is_unfinished() && cable.speed == LaneSpeed{}) {
    throw lines.error("the file is cut short in this line");
  }
  return cable;
}

std::string format_end(const Fabric& fabric, PortRef at) {
  const Node& node = fabric.nodes[at.node];
  const Port& addressed = node.ports[node.is_switch() ? PortNumber{0} : at.port];
  const char* kind = node.is_switch() ? "SW" : node.kind == NodeKind::Router ? "Rt" : "CA";
  return fmt::format(
      "{{ {0} Ports:{1:02X} SystemGUID:{2:016x} NodeGUID:{2:016x} PortGUID:{3:016x} VenID:000000 "
      "DevID:{7:04X} Rev:00000000 {{{4}}} LID:{5:04X} PN:{6:02X} }}",
      kind, node.ports.size() - 1, raw(node.guid), raw(addressed.guid), printable(node.name),
      raw(addressed.lid), raw(at.port), node.device_id);
}

}  // namespace

Fabric read_subnet(TextStream& file) {
  const std::string text = file.remainder();
  const Lines lines(text, file.name());
  Fabric fabric = topology::read_subnet_list(lines);
  if (fabric.nodes.empty()) throw lines.error(1, "no cable is listed");
  return fabric;
}

void write_subnet(std::ostream& out, const Routing& routing) {
  const Fabric& fabric = routing.fabric;
  for (const NodeId node : fabric.nodes.ids()) {
    for (const PortNumber number : fabric.nodes[node].ports.ids()) {
      const Port& port = fabric.port({node, number});
      if (!port.peer) continue;
      const std::string speed = port.is_fdr10
                                    ? std::string(speed_name_of(port))
                                    : fmt::format("{:g}", port.mbps / 1000.0 / port.width);
      out << fmt::format("{} {} PHY={}x LOG=ACT SPD={}\n", format_end(fabric, {node, number}),
                         format_end(fabric, *port.peer), port.width, speed);
    }
  }
}

}  // namespace dump

Fabric topology::read_subnet_list(Lines lines) {
  PortList list;
  while (auto line = lines.next()) {
    Scanner start = *line;
    if (start.take("{") && (!list.lines.empty() || start.until("Ports:"))) {
      list.add(dump::read_cable(lines, *line));
    }
  }
  list.add_missing_ends();
  return list.fabric();
}

}  // namespace osmlash
