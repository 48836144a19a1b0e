#include "engine/inventory.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "routing/repair/matching.h"

namespace osmlash {
namespace {

constexpr NodeId no_node{UINT32_MAX};

std::optional<PortRef> peer_in(const Fabric& fabric, PortRef at) {
  const bool exists =
      raw(at.node) < fabric.nodes.size() && raw(at.port) < fabric.nodes[at.node].ports.size();
  return exists ? fabric.port(at).peer : std::nullopt;
}

}  // namespace

Inventory::Inventory(Fabric known, std::set<PortRef> missing, std::set<PortRef> released)
    : known_(std::make_shared<const Fabric>(std::move(known))),
      missing_(std::move(missing)),
      released_(std::move(released)) {
  index_nodes();
}

std::vector<TopologyChange> Inventory::observe(const RoutedFabric& seen) {
  identify(seen);
  const std::set<PortRef> was_missing = std::exchange(missing_, {});
  const auto old = std::exchange(known_, std::make_shared<const Fabric>(merged_with(seen.fabric)));
  std::erase_if(released_, [&](PortRef at) { return !missing_.contains(at); });
  if (!std::ranges::equal(known_->nodes, old->nodes, {}, &Node::guid, &Node::guid)) index_nodes();
  return old->nodes.empty() ? std::vector<TopologyChange>{} : changes_since(*old, was_missing);
}

void Inventory::index_nodes() {
  by_guid_.clear();
  for (const NodeId id : known_->nodes.ids()) by_guid_.emplace(known_->nodes[id].guid, id);
  by_guid_.erase(Guid{});
}

void Inventory::identify(const RoutedFabric& seen) {
  const Fabric& old = *known_;
  std::vector<bool> taken(old.nodes.size());
  const auto claim = [&](NodeId id, NodeId known) {
    if (taken[raw(known)] || old.nodes[known].kind != seen.fabric.nodes[id].kind) return;
    taken[raw(known)] = true;
    known_id_[id] = known;
  };
  known_id_.assign(seen.fabric.nodes.size(), no_node);
  for (const NodeId id : known_id_.ids()) {
    if (const auto at = find(seen.fabric.nodes[id].guid, {})) claim(id, at->node);
  }
  identify_switches(seen, taken);
  for (const Endpoint& end : seen.graph.endpoints) {
    const NodeId sw = known_id_[seen.graph.switches[end.at].node];
    const auto before = peer_in(old, {sw, end.switch_port});
    if (before && known_id_[end.port.node] == no_node) claim(end.port.node, before->node);
  }
  std::size_t spare = 0;
  for (NodeId& id : known_id_) {
    if (id != no_node) continue;
    while (spare < taken.size() && old.nodes[static_cast<NodeId>(spare)].guid != Guid{}) ++spare;
    id = static_cast<NodeId>(spare++);
  }
  seen_id_.assign(std::max(spare, old.nodes.size()), no_node);
  for (const NodeId id : known_id_.ids()) seen_id_[known_id_[id]] = id;
}

// By the rule by which a new switch also takes over routes.
void Inventory::identify_switches(const RoutedFabric& seen, std::vector<bool>& taken) {
  const auto is_new = [&](const Switch& sw) { return known_id_[sw.node] == no_node; };
  if (std::ranges::none_of(seen.graph.switches, is_new)) return;
  const SwitchGraph old(*known_);
  const Matching match(seen.graph, old);
  for (const SwitchId sw : seen.graph.switches.ids()) {
    if (!is_new(seen.graph.switches[sw]) || match.old_switch[sw] == no_switch) continue;
    const NodeId before = old.switches[match.old_switch[sw]].node;
    known_id_[seen.graph.switches[sw].node] = before;
    taken[raw(before)] = true;
  }
}

// Outward from what is in sight, so a node that no cable leads to any more is forgotten.
Fabric Inventory::merged_with(const Fabric& seen) {
  const Fabric& old = *known_;
  Fabric merged;
  merged.nodes.resize(seen_id_.size());
  std::vector<NodeId> reached(known_id_.begin(), known_id_.end());
  for (const NodeId id : seen.nodes.ids()) {
    for (Port& port : (merged.nodes[known_id_[id]] = seen.nodes[id]).ports) {
      if (port.peer) port.peer = known_as(*port.peer);
    }
  }
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const PortNumber port : merged.nodes[reached[next]].ports.ids()) {
      const PortRef near{reached[next], port};
      const auto far = merged.port(near).peer ? std::nullopt : peer_in(old, near);
      if (!far) continue;
      if (Node& node = merged.nodes[far->node]; node.ports.empty()) {
        for (Port& end : (node = old.nodes[far->node]).ports) end.peer.reset();
        missing_.insert({far->node, {}});
        reached.push_back(far->node);
      }
      if (raw(far->port) >= merged.nodes[far->node].ports.size() || merged.port(*far).peer)
        continue;
      for (const PortRef end : {near, *far}) {
        merged.port(end) = old.port(end);
        missing_.insert(end);
      }
    }
  }
  return merged;
}

std::vector<TopologyChange> Inventory::changes_since(const Fabric& old,
                                                     const std::set<PortRef>& was_missing) const {
  using enum TopologyChange::Kind;
  std::vector<TopologyChange> changes;
  const auto note = [&](PortRef at, std::optional<TopologyChange::Kind> novelty) {
    const bool is_missing = missing_.contains(at);
    if (!novelty && is_missing == was_missing.contains(at)) return false;
    changes.push_back({novelty.value_or(is_missing ? Went : Returned), at});
    return true;
  };
  std::vector<bool> has_changed(known_->nodes.size());
  for (const NodeId id : known_->nodes.ids()) {
    const Node& node = known_->nodes[id];
    const Guid before = raw(id) < old.nodes.size() ? old.nodes[id].guid : Guid{};
    const auto novelty =
        before == node.guid ? std::nullopt : std::optional(before == Guid{} ? Appeared : Replaced);
    if (node.is_switch()) has_changed[raw(id)] = note({id, {}}, novelty);
    for (const PortNumber port : node.ports.ids()) {
      const auto peer = node.ports[port].peer;
      if (!peer || cable_at({id, port}) != PortRef{id, port}) continue;
      note({id, port}, peer == peer_in(old, {id, port}) ? std::nullopt : std::optional(Appeared));
    }
  }
  for (TopologyChange& change : changes) {
    const auto peer = known_->port(change.at).peer;
    change.with_switch = peer && (has_changed[raw(change.at.node)] || has_changed[raw(peer->node)]);
  }
  std::ranges::stable_sort(changes, {}, [&](const TopologyChange& change) {
    const auto peer = known_->port(change.at).peer;
    return std::pair(peer.has_value(), peer && !known_->nodes[peer->node].is_switch());
  });
  return changes;
}

std::vector<PortRef> Inventory::down() const {
  const auto is_there = [&](NodeId id) {
    return known_->nodes[id].is_switch() && !missing_.contains({id, {}});
  };
  std::vector<PortRef> parts;
  std::ranges::copy_if(missing_, std::back_inserter(parts), [&](PortRef at) {
    const auto peer = known_->port(at).peer;
    if (released_.contains(at) || (peer && released_.contains(*peer))) return false;
    return peer ? is_there(at.node) && is_there(peer->node) && cable_at(at) == at
                : known_->nodes[at.node].is_switch();
  });
  std::stable_partition(parts.begin(), parts.end(),
                        [](PortRef at) { return at.port == PortNumber{0}; });
  return parts;
}

std::optional<PortRef> Inventory::in_sight(PortRef at) const {
  if (raw(at.node) >= seen_id_.size() || seen_id_[at.node] == no_node) return std::nullopt;
  const bool is_there =
      at.port == PortNumber{0} || (peer_in(*known_, at) && !missing_.contains(at));
  return is_there ? std::optional(PortRef{seen_id_[at.node], at.port}) : std::nullopt;
}

std::optional<PortRef> Inventory::find(Guid node, PortNumber port) const {
  const auto found = by_guid_.find(node);
  if (found == by_guid_.end() || raw(port) >= known_->nodes[found->second].ports.size()) return {};
  return PortRef{found->second, port};
}

PortRef Inventory::cable_at(PortRef end) const {
  const auto rank = [&](PortRef at) {
    return std::tuple(!known_->nodes[at.node].is_switch(), known_->nodes[at.node].guid, at.port);
  };
  const auto peer = peer_in(*known_, end);
  return peer && rank(*peer) < rank(end) ? *peer : end;
}

}  // namespace osmlash
