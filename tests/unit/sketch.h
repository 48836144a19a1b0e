// Small fabrics written as literals.
#pragma once

#include <sstream>
#include <string>

#include "fabric/switch_graph.h"

namespace osmlash {

// Each word is a cable between two switches named by capitals, as in "AB BC", or a host on a
// switch, as in "a". Ports are taken in the order of the words, and A is switch 0.
inline Fabric sketch(const std::string& words) {
  constexpr unsigned ports = 16;
  Fabric fabric;
  for (char name = 'A'; name <= 'Z'; ++name) {
    if (words.find(name) == std::string::npos) break;
    const auto guid = static_cast<Guid>(name);
    fabric.nodes[fabric.add_node(NodeKind::Switch, guid, {name}, ports)].ports.front().guid = guid;
  }
  const auto free_port = [&](int sw) {
    PortRef at{static_cast<NodeId>(sw), PortNumber{1}};
    while (fabric.port(at).peer) at.port = static_cast<PortNumber>(raw(at.port) + 1);
    return at;
  };
  std::istringstream stream(words);
  for (std::string word; stream >> word;) {
    if (word.size() == 2) {
      fabric.connect(free_port(word[0] - 'A'), free_port(word[1] - 'A'));
      continue;
    }
    const auto guid = static_cast<Guid>(1000 + fabric.nodes.size());
    const PortRef host{fabric.add_node(NodeKind::Ca, guid, "node" + std::to_string(raw(guid)), 1),
                       PortNumber{1}};
    fabric.port(host).guid = guid;
    fabric.connect(host, free_port(word[0] - 'a'));
  }
  assign_missing_lids(fabric);
  return fabric;
}

inline SwitchId switch_named(char name) { return static_cast<SwitchId>(name - 'A'); }

// The first link from one switch to another, as in "AB".
inline LinkId link_named(const SwitchGraph& graph, std::string_view name) {
  for (const LinkId link : graph.links_from(switch_named(name[0]))) {
    if (graph.links[link].to == switch_named(name[1])) return link;
  }
  return no_link;
}

}  // namespace osmlash
