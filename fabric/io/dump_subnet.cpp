// opensm-subnet.lst has a line for each end of each cable:
//
//   { CA Ports:01 SystemGUID:... NodeGUID:... PortGUID:... VenID:... DevID:... Rev:... {name}
//   LID:0004 PN:01 } { SW Ports:24 ... {name} LID:0003 PN:0A } PHY=4x LOG=ACT SPD=25
#include <fmt/core.h>

#include "base/limits.h"
#include "base/text.h"
#include "fabric/io/dump_formats.h"
#include "fabric/io/fabric_draft.h"
#include "fabric/link_rate.h"

namespace osmlash::dump {
namespace {

struct End {
  NodeKind kind{};
  unsigned highest_port = 0;
  Guid node_guid{};
  Guid port_guid{};
  std::string_view name;
  Lid lid{};
  PortNumber port{};

  std::string id() const { return fmt::format("{:#018x}", raw(node_guid)); }
};

End take_end(const Lines& lines, Scanner& line) {
  const auto field = [&](std::string_view key, std::uint64_t highest = UINT64_MAX) {
    return lines.expect(line.until(key) && line.take(":") ? line.hex() : std::nullopt, key,
                        highest);
  };
  End end;
  line.take("{");
  end.kind = line.take("SW") ? NodeKind::Switch : line.take("Rt") ? NodeKind::Router : NodeKind::Ca;
  end.highest_port = static_cast<unsigned>(field("Ports", limits::max_port));
  end.node_guid = Guid{field("NodeGUID")};
  end.port_guid = Guid{field("PortGUID")};
  line.until("{");
  const auto name = line.until("} LID:");
  end.name = name.value_or("");
  end.lid = unicast_lid_or_none(lines.expect(name ? line.hex() : std::nullopt, "LID"));
  end.port = static_cast<PortNumber>(field("PN", end.highest_port));
  line.take("}");
  return end;
}

void take_rate(Scanner& line, CableEnd& cable) {
  const auto width = line.take("PHY=") ? line.decimal() : std::nullopt;
  if (width && is_link_width(*width)) cable.width = static_cast<std::uint8_t>(*width);
  if (!line.until("SPD=")) return;
  if (line.take("2.5")) {
    cable.lane_mbps = 2'500;
  } else if (const auto gbps = line.decimal(); gbps && *gbps > 0 && *gbps <= 1000) {
    cable.lane_mbps = static_cast<std::uint32_t>(*gbps * 1000);
  } else {
    cable.lane_mbps = lane_mbps_of(line.word());
  }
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
  FabricDraft draft(lines);
  while (auto line = lines.next()) {
    if (!line->rest().starts_with('{')) continue;
    const End near = take_end(lines, *line);
    const End far = take_end(lines, *line);
    auto node = draft.find(near.id());
    if (!node) {
      node = draft.add_node(near.id(), near.kind, near.node_guid, near.name, near.highest_port);
    }
    CableEnd cable{{*node, near.port}, far.id(), far.port, {}, {}, {}};
    take_rate(*line, cable);
    draft.set_address(cable.at, near.port_guid, near.lid);
    draft.add_cable_end(std::move(cable));
  }
  Fabric fabric = draft.finish();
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

}  // namespace osmlash::dump
