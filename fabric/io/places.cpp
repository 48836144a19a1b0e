#include "fabric/io/places.h"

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

std::optional<NodeId> node_with_port(const Fabric& fabric, Guid guid) {
  for (const NodeId id : fabric.nodes.ids()) {
    for (const Port& port : fabric.nodes[id].ports) {
      if (port.peer && port.guid == guid && guid != Guid{}) return id;
    }
  }
  return std::nullopt;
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
          fmt::format("several nodes are named \"{}\"; give a GUID, such as {} or {}", text,
                      hex_of(fabric.nodes[*found].guid), hex_of(node.guid)));
    }
    found = id;
  }
  return found || !guid ? found : node_with_port(fabric, *guid);
}

}  // namespace

PortRef find_place(const Fabric& fabric, std::string_view text) {
  // A name may itself hold a colon or brackets.
  if (const auto node = find_node(fabric, text)) return {*node, PortNumber{0}};
  const bool bracketed = text.ends_with(']');
  Scanner rest(text.substr(0, text.size() - (bracketed ? 1 : 0)));
  const auto name = rest.until_last(bracketed ? "[" : ":");
  const auto number = rest.decimal();
  const auto node = name && rest.rest().empty() ? find_node(fabric, *name) : std::nullopt;
  if (!node || !number) {
    throw std::invalid_argument("no such node; write NODE or NODE:PORT, with a name or a 0xGUID");
  }
  if (*number == 0 || *number >= fabric.nodes[*node].ports.size()) {
    throw std::invalid_argument(fmt::format("port {} has no cable", *number));
  }
  return {*node, static_cast<PortNumber>(*number)};
}

}  // namespace osmlash
