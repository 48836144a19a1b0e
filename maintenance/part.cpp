#include "maintenance/part.h"

#include <fmt/core.h>

#include "fabric/io/node_names.h"

namespace osmlash {

bool Part::touches(Place place) const {
  if (place.port != PortNumber{0}) return has_end(place);
  return near.place.node == place.node || (far && far->place.node == place.node);
}

Place place_of(const Fabric& fabric, PortRef at) { return {fabric.nodes[at.node].guid, at.port}; }

Part part_at(const Fabric& fabric, PortRef at) {
  const auto end_at = [&](PortRef end) {
    const Node& node = fabric.nodes[end.node];
    return Part::End{place_of(fabric, end), node.name, node.is_switch()};
  };
  const auto peer = fabric.port(at).peer;
  return {end_at(at), peer ? std::optional(end_at(*peer)) : std::nullopt};
}

std::optional<PortRef> switch_port_of(const SwitchGraph& graph, const Part& part) {
  const Place place = part.near.is_switch || !part.far ? part.near.place : part.far->place;
  const SwitchId sw = graph.find(place.node);
  if (sw == no_switch || raw(place.port) >= graph.switches[sw].link_at.size()) return std::nullopt;
  return PortRef{graph.switches[sw].node, place.port};
}

std::string describe(const Part& part) {
  const auto& [near, name, is_switch] = part.near;
  if (!part.is_cable())
    return fmt::format("{} \"{}\" ({})", is_switch ? "switch" : "host", name, hex_of(near.node));
  if (!part.far) {
    return fmt::format("cable at \"{}\" port {} ({})", name, raw(near.port), hex_of(near.node));
  }
  return fmt::format(R"(cable "{}" port {} to "{}" port {} ({}, {}))", name, raw(near.port),
                     part.far->name, raw(part.far->place.port), hex_of(near.node),
                     hex_of(part.far->place.node));
}

}  // namespace osmlash
