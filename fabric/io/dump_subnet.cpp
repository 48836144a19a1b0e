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
  line.until("{");
  const auto name = line.until("} LID:");
  end.name = name.value_or("");
  end.lid = unicast_lid_or_none(lines.expect(name ? line.hex() : std::nullopt, "LID"));
  end.number = static_cast<PortNumber>(field("PN", end.highest_port));
  line.take("}");
  return end;
}

std::uint32_t lane_mbps_in(Scanner line) {
  if (!line.until("SPD=")) return 0;
  if (line.take("2.5")) return 2'500;
  const auto gbps = line.decimal();
  return gbps ? lane_mbps_of_signal(static_cast<double>(*gbps))
              : lane_mbps_of(line.word()).value_or(0);
}

PortLine read_cable(const Lines& lines, Scanner line) {
  PortLine cable(lines);
  cable.near = take_end(lines, line);
  cable.far = take_end(lines, line);
  const auto width = line.take("PHY=") ? line.decimal() : std::nullopt;
  if (width && is_link_width(*width)) cable.width = static_cast<std::uint8_t>(*width);
  cable.lane_mbps = lane_mbps_in(line);
  if (lines.is_unfinished() && cable.lane_mbps == 0U) {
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
      "DevID:0000 Rev:00000000 {{{4}}} LID:{5:04X} PN:{6:02X} }}",
      kind, node.ports.size() - 1, raw(node.guid), raw(addressed.guid), printable(node.name),
      raw(addressed.lid), raw(at.port));
}

}  // namespace

Fabric read_subnet(Lines lines) {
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
      out << fmt::format("{} {} PHY={}x LOG=ACT SPD={:g}\n", format_end(fabric, {node, number}),
                         format_end(fabric, *port.peer), port.width,
                         port.mbps / 1000.0 / port.width);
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
