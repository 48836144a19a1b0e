#include "engine/stored_fabric.h"

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "base/limits.h"

namespace osmlash {

using nlohmann::json;

json encode_fabric(const Fabric& fabric) {
  json nodes = json::array();
  for (const Node& node : fabric.nodes) {
    json ports = json::array();
    for (const Port& port : node.ports) {
      json& fields = ports.emplace_back(json::array({port.guid, port.lid, port.lmc, port.mbps}));
      if (port.peer) fields.insert(fields.end(), {port.peer->node, port.peer->port});
    }
    // A name is anybody's bytes, not always UTF-8.
    nodes.push_back(
        json::array({node.kind, node.guid, json::binary({node.name.begin(), node.name.end()}),
                     std::move(ports), node.device_id}));
  }
  return nodes;
}

Fabric decode_fabric(const json& nodes) {
  Fabric fabric;
  for (const json& node : nodes) {
    const auto& name = node.at(2).get_binary();
    Node& added =
        fabric.nodes.emplace_back(Node{node.at(0), node.at(1), {name.begin(), name.end()}, {}});
    if (node.size() > 4) added.device_id = node.at(4);
    for (const json& fields : node.at(3)) {
      Port& port = added.ports.emplace_back();
      port.guid = fields.at(0);
      port.lid = fields.at(1);
      port.lmc = fields.at(2);
      port.mbps = fields.at(3);
      if (fields.size() > 4) port.peer = PortRef{fields.at(4), fields.at(5)};
    }
  }
  for (const NodeId id : fabric.nodes.ids()) {
    const auto& ports = fabric.nodes[id].ports;
    if (ports.size() > limits::max_port + 1) throw std::runtime_error("a node has too many ports");
    for (const PortNumber number : ports.ids()) {
      const auto peer = ports[number].peer;
      if (peer &&
          fabric.nodes.at(raw(peer->node)).ports.at(raw(peer->port)).peer != PortRef{id, number}) {
        throw std::runtime_error("a cable has only one end");
      }
    }
  }
  return fabric;
}

}  // namespace osmlash
