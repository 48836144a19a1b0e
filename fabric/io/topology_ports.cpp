// ibnetdiscover -p writes a line for each port:
//
//   CA  4  1 0x0002c90300002001 4x EDR - SW  3  1 0x0002c90300001000 ( 'host' - 'leaf' )
//   SW  3  2 0x0002c90300001000 4x SDR                     'leaf'
#include "base/limits.h"
#include "fabric/io/fabric_draft.h"
#include "fabric/io/port_list.h"
#include "fabric/io/topology_formats.h"

namespace osmlash::topology {
namespace {

std::optional<ListedPort> take_listed_port(const Lines& lines, Scanner& line) {
  ListedPort port;
  if (line.take("SW")) {
    port.kind = NodeKind::Switch;
  } else if (line.take("RT")) {
    port.kind = NodeKind::Router;
  } else if (!line.take("CA")) {
    return std::nullopt;
  }
  const auto lid = line.decimal();
  const auto number = line.decimal();
  if (!lid || !number || !line.take("0x")) return std::nullopt;
  port.lid = unicast_lid_or_none(*lid);
  port.number = static_cast<PortNumber>(lines.expect(number, "the port", limits::max_port));
  port.guid = Guid{lines.expect(line.hex(), "the GUID")};
  return port;
}

}  // namespace

Fabric read_ports(Lines lines) {
  PortList list;
  while (auto line = lines.next()) {
    const auto near = take_listed_port(lines, *line);
    if (!near) continue;
    const auto before_names = line->until("'");
    const auto names = line->until_last("'");
    if (!before_names || !names) {
      throw lines.error("expected a name in plain quotes; is the file cut short?");
    }
    PortLine listed(lines);
    Scanner link(*before_names);
    take_link_rate(link, listed.width, listed.speed);
    if (link.until("-")) listed.far = take_listed_port(lines, link);
    listed.near = *near;
    listed.near.name = listed.far ? names->substr(0, names->find("' - '")) : *names;
    list.add(listed);
  }
  return list.fabric();
}

}  // namespace osmlash::topology
