#include "analysis/growth.h"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

namespace osmlash {
namespace {

// Null for a name that several nodes have.
std::map<std::string_view, const Node*> nodes_by_name(const Fabric& fabric) {
  std::map<std::string_view, const Node*> named;
  for (const Node& node : fabric.nodes) {
    if (!named.emplace(node.name, &node).second) named[node.name] = nullptr;
  }
  return named;
}

// For each planned node, the one of today, if any.
IdVector<NodeId, const Node*> match_nodes(const Fabric& today, const Fabric& planned) {
  IdVector<NodeId, const Node*> matches(planned.nodes.size());
  std::map<Guid, const Node*> unmatched;
  for (const Node& node : today.nodes) unmatched.emplace(node.guid, &node);
  const auto match = [&](NodeId id, const Node* old) {
    if (old == nullptr || old->kind != planned.nodes[id].kind) return;
    if (unmatched.erase(old->guid) > 0) matches[id] = old;
  };
  auto old_names = nodes_by_name(today);
  auto new_names = nodes_by_name(planned);
  for (const NodeId id : planned.nodes.ids()) {
    const std::string& name = planned.nodes[id].name;
    if (new_names[name] != nullptr) match(id, old_names[name]);
  }
  for (const NodeId id : planned.nodes.ids()) {
    const auto same = unmatched.find(planned.nodes[id].guid);
    if (matches[id] == nullptr && same != unmatched.end()) match(id, same->second);
  }
  return matches;
}

class FreeGuids {
 public:
  explicit FreeGuids(const Fabric& today) {
    for (const Node& node : today.nodes) {
      taken_.insert(node.guid);
      for (const Port& port : node.ports) taken_.insert(port.guid);
    }
    taken_.erase(Guid{});
  }

  // The planned GUID, unless one of today's nodes has it.
  Guid instead_of(Guid planned) const {
    constexpr std::uint64_t far_away = std::uint64_t{1} << 40;
    while (taken_.contains(planned)) planned = Guid{raw(planned) + far_away};
    return planned;
  }

 private:
  std::set<Guid> taken_;
};

}  // namespace

Fabric as_built(const Fabric& today, Fabric planned) {
  const auto matches = match_nodes(today, planned);
  if (std::ranges::none_of(matches, [](const Node* old) { return old && old->is_switch(); })) {
    throw std::runtime_error("the planned fabric has none of today's switches, by name or by GUID");
  }
  const FreeGuids free_guids(today);
  for (const NodeId id : planned.nodes.ids()) {
    Node& node = planned.nodes[id];
    const Node* old = matches[id];
    node.guid = old != nullptr ? old->guid : free_guids.instead_of(node.guid);
    for (const PortNumber number : node.ports.ids()) {
      Port& port = node.ports[number];
      if (old != nullptr && raw(number) < old->ports.size() && old->ports[number].lid != Lid{}) {
        const Port& known = old->ports[number];
        std::tie(port.guid, port.lid, port.lmc) = std::tie(known.guid, known.lid, known.lmc);
      } else {
        port.guid = free_guids.instead_of(port.guid);
        port.lid = {};
      }
    }
  }
  assign_missing_lids(planned);
  return planned;
}

std::vector<PortRef> cables_as_built(const Fabric& today, std::span<const PortRef> cables,
                                     const Fabric& built) {
  std::vector<PortRef> kept;
  for (const PortRef end : cables) {
    const auto node = std::ranges::find(built.nodes, today.nodes[end.node].guid, &Node::guid);
    if (node == built.nodes.end() || raw(end.port) >= node->ports.size()) continue;
    if (node->ports[end.port].peer)
      kept.push_back({static_cast<NodeId>(node - built.nodes.begin()), end.port});
  }
  return kept;
}

}  // namespace osmlash
