#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "fabric/io/topology.h"
#include "fabric/link_rate.h"

namespace osmlash {
namespace {

std::string id_of(const Node& node) {
  const char letter = node.is_switch() ? 'S' : node.kind == NodeKind::Router ? 'R' : 'H';
  return fmt::format("\"{}-{:016x}\"", letter, raw(node.guid));
}

std::string heading_of(const Node& node) {
  const std::uint64_t guid = raw(node.guid);
  const std::string common =
      fmt::format("{} {}\t\t# \"{}\"", node.ports.size() - 1, id_of(node), printable(node.name));
  if (node.kind == NodeKind::Ca) return fmt::format("caguid={:#x}\nCa\t{}\n", guid, common);
  if (node.kind == NodeKind::Router) return fmt::format("rtguid={:#x}\nRt\t{}\n", guid, common);
  const Port& own = node.ports.front();
  return fmt::format("switchguid={:#x}({:x})\nSwitch\t{} enhanced port 0 lid {} lmc {}\n", guid,
                     own.guid == Guid{} ? guid : raw(own.guid), common, raw(own.lid), own.lmc);
}

std::string port_label(const Node& node, PortNumber number) {
  if (node.is_switch()) return fmt::format("[{}]", raw(number));
  return fmt::format("[{}]({:x}) ", raw(number), raw(node.ports[number].guid));
}

std::string cable_line(const Node& node, PortNumber number, const Node& peer, PortNumber far) {
  const Port& port = node.ports[number];
  // ibsim takes each '=' in this line for an option. The name counts only in the node's heading.
  std::string peer_name = printable(peer.name);
  std::ranges::replace(peer_name, '=', '_');
  return fmt::format(
      "{}\t{}{}\t\t# {}\"{}\" lid {} {}x{}{}\n", port_label(node, number), id_of(peer),
      port_label(peer, far),
      node.is_switch() ? "" : fmt::format("lid {} lmc {} ", raw(port.lid), port.lmc), peer_name,
      raw(peer.ports[peer.is_switch() ? PortNumber{0} : far].lid), port.width, speed_name_of(port),
      port.data_vls == Port{}.data_vls ? "" : fmt::format(" v={}", vl_code_of(port.data_vls)));
}

}  // namespace

std::string format_topology(const Fabric& fabric) {
  std::string text;
  for (const Node& node : fabric.nodes) {
    text +=
        fmt::format("vendid=0x0\ndevid={:#x}\nsysimgguid={:#x}\n", node.device_id, raw(node.guid));
    text += heading_of(node);
    for (const PortNumber number : node.ports.ids()) {
      if (const auto peer = node.ports[number].peer) {
        text += cable_line(node, number, fabric.nodes[peer->node], peer->port);
      }
    }
    text += '\n';
  }
  return text;
}

}  // namespace osmlash
