#include "analysis/failures.h"

#include <fmt/core.h>

#include <stdexcept>

#include "fabric/io/node_names.h"
#include "fabric/io/scanner.h"

namespace osmlash {
namespace {

// As 0x..., or as ibnetdiscover's identifiers S-... and H-...
std::optional<Guid> parse_guid(std::string_view text) {
  Scanner scanner(text);
  if (!scanner.take("S-") && !scanner.take("H-") && !text.starts_with("0x")) return std::nullopt;
  const auto value = scanner.hex();
  return value && scanner.rest().empty() ? std::optional(Guid{*value}) : std::nullopt;
}

std::optional<NodeId> find_node(const Fabric& fabric, std::string_view text) {
  if (text.size() > 1 && text.starts_with('"') && text.ends_with('"')) {
    text = text.substr(1, text.size() - 2);
  }
  const auto guid = parse_guid(text);
  std::optional<NodeId> found;
  for (const NodeId id : fabric.nodes.ids()) {
    const Node& node = fabric.nodes[id];
    if (node.name != text && node.guid != guid) continue;
    if (found) {
      throw std::invalid_argument(
          fmt::format("--fail: several nodes are named \"{}\"; give a GUID, such as {} or {}", text,
                      hex_of(fabric.nodes[*found].guid), hex_of(node.guid)));
    }
    found = id;
  }
  return found;
}

}  // namespace

Failure parse_failure(const Fabric& fabric, const std::string& text) {
  // A name may itself hold a colon or brackets.
  if (const auto node = find_node(fabric, text)) return {{*node, PortNumber{0}}};
  const bool bracketed = text.ends_with(']');
  Scanner rest(std::string_view(text).substr(0, text.size() - (bracketed ? 1 : 0)));
  const auto name = rest.until_last(bracketed ? "[" : ":");
  const auto number = rest.decimal();
  const auto node = name && rest.rest().empty() ? find_node(fabric, *name) : std::nullopt;
  if (!node || !number) {
    throw std::invalid_argument(fmt::format(
        "--fail {}: no such node; write NODE or NODE:PORT, with a name or a 0xGUID", text));
  }
  const PortRef at{*node, static_cast<PortNumber>(*number)};
  if (*number >= fabric.nodes[*node].ports.size() || !fabric.port(at).peer) {
    throw std::invalid_argument(fmt::format("--fail {}: port {} has no cable", text, *number));
  }
  return {at};
}

Fabric after_failures(Fabric fabric, std::span<const Failure> failures) {
  IdVector<NodeId, char> dead(fabric.nodes.size());
  for (const Failure& failure : failures) {
    const NodeId node = failure.at.node;
    for (const PortNumber port : fabric.nodes[node].ports.ids()) {
      if (!failure.is_cable() || port == failure.at.port) fabric.disconnect({node, port});
    }
    if (!failure.is_cable()) dead[node] = 1;
  }
  Fabric rest;
  IdVector<NodeId, NodeId> moved_to(fabric.nodes.size());
  for (const NodeId id : fabric.nodes.ids()) {
    if (dead[id] != 0) continue;
    moved_to[id] = static_cast<NodeId>(rest.nodes.size());
    rest.nodes.push_back(std::move(fabric.nodes[id]));
  }
  for (Node& node : rest.nodes) {
    for (Port& port : node.ports) {
      if (port.peer) port.peer->node = moved_to[port.peer->node];
    }
  }
  return rest;
}

}  // namespace osmlash
