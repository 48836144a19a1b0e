#include "maintenance/inventory.h"

#include <algorithm>
#include <tuple>
#include <unordered_set>
#include <utility>

namespace osmlash {

std::vector<Happening> Inventory::observe(const Fabric& fabric) {
  const bool is_first = nodes_.empty();
  ++sweep_;
  std::vector<Happening> news;
  find_nodes(fabric, news);
  find_cables(fabric, news);
  find_losses(news);
  drop_unattached();
  if (is_first) return {};
  std::ranges::sort(news, {}, [](const Happening& one) {
    return std::tuple(one.part.is_cable(), one.part.is_at_host(), one.part.near.place);
  });
  return news;
}

Inventory::Known& Inventory::enter(const Node& node) {
  Known& known = nodes_[node.guid];
  known.kind = node.kind;
  known.name = node.name;
  known.ports.resize(std::max(known.ports.size(), node.ports.size()));
  return known;
}

void Inventory::find_nodes(const Fabric& fabric, std::vector<Happening>& news) {
  for (const Node& node : fabric.nodes) {
    const bool is_new = !nodes_.contains(node.guid);
    Known& known = enter(node);
    known.is_back = std::exchange(known.last_sweep, sweep_) != sweep_ - 1;
    if (!known.is_back || !known.is_switch()) continue;
    news.push_back(
        {is_new ? Happening::Kind::Appeared : Happening::Kind::Returned, part_at({node.guid, {}})});
  }
}

void Inventory::find_cables(const Fabric& fabric, std::vector<Happening>& news) {
  for (const Node& node : fabric.nodes) {
    Known& known = nodes_.at(node.guid);
    for (const PortNumber port : node.ports.ids()) {
      const auto peer = node.ports[port].peer;
      if (!peer) continue;
      const Place near{node.guid, port};
      const Place far = place_of(fabric, *peer);
      const bool is_new = known.ports[port].peer != far;
      if (is_new) plug(near, far);
      if (std::exchange(known.ports[port].last_sweep, sweep_) >= sweep_ - 1) continue;
      socket(far).last_sweep = sweep_;
      news.push_back(
          cable_happening(is_new ? Happening::Kind::Appeared : Happening::Kind::Returned, near));
    }
  }
}

void Inventory::find_losses(std::vector<Happening>& news) const {
  for (const auto& [guid, node] : nodes_) {
    if (node.is_switch() && node.last_sweep == sweep_ - 1) {
      news.push_back({Happening::Kind::Went, part_at({guid, {}})});
    }
    for (const PortNumber port : node.ports.ids()) {
      const auto& [peer, last_sweep] = node.ports[port];
      if (!peer || last_sweep != sweep_ - 1 || *peer < Place{guid, port}) continue;
      news.push_back(cable_happening(Happening::Kind::Went, {guid, port}));
    }
  }
}

// A cable is always given from the same end: its switch, or the lower of two.
Happening Inventory::cable_happening(Happening::Kind kind, Place end) const {
  Part part = part_at(end);
  Part::End far = part.far.value_or(part.near);
  const Known& one = nodes_.at(end.node);
  const Known& other = nodes_.at(far.place.node);
  if (std::pair(!other.is_switch(), far.place) < std::pair(!one.is_switch(), end)) {
    part.far = std::exchange(part.near, std::move(far));
  }
  const auto changed = [&](const Known& node) {
    return node.is_switch() && (!is_there(node) || node.is_back);
  };
  return {kind, std::move(part), changed(one) || changed(other)};
}

void Inventory::recall(const Fabric& earlier) {
  for (const Node& node : earlier.nodes) {
    if (!nodes_.contains(node.guid)) enter(node);
  }
  const auto is_free = [&](Place end) {
    const auto& ports = nodes_.at(end.node).ports;
    return raw(end.port) < ports.size() && !ports[end.port].peer;
  };
  for (const Node& node : earlier.nodes) {
    for (const PortNumber port : node.ports.ids()) {
      const auto peer = node.ports[port].peer;
      if (!peer) continue;
      const Place far = place_of(earlier, *peer);
      if (is_free({node.guid, port}) && is_free(far)) plug({node.guid, port}, far);
    }
  }
  unplugged_ = true;
  drop_unattached();
}

std::vector<Part> Inventory::down() const {
  std::vector<Part> parts;
  for (const auto& [guid, node] : nodes_) {
    if (!node.is_switch()) continue;
    if (!is_there(node)) {
      parts.push_back(part_at({guid, {}}));
      continue;
    }
    for (const PortNumber port : node.ports.ids()) {
      const auto& [peer, last_sweep] = node.ports[port];
      if (!peer || last_sweep == sweep_ || *peer < Place{guid, port}) continue;
      const Known& other = nodes_.at(peer->node);
      if (other.is_switch() && is_there(other)) parts.push_back(part_at({guid, port}));
    }
  }
  std::ranges::sort(parts, {},
                    [](const Part& part) { return std::pair(part.is_cable(), part.near.place); });
  return parts;
}

void Inventory::forget(const Part& part) {
  const auto found = nodes_.find(part.near.place.node);
  if (found == nodes_.end()) return;
  for (const PortNumber port : found->second.ports.ids()) {
    if (!part.is_cable() || port == part.near.place.port) unplug({found->first, port});
  }
  drop_unattached();
}

Fabric Inventory::as_fabric() const {
  Fabric fabric;
  std::unordered_map<Guid, NodeId> id_of;
  for (const auto& [guid, node] : nodes_) {
    id_of[guid] =
        fabric.add_node(node.kind, guid, node.name, static_cast<unsigned>(node.ports.size() - 1));
  }
  for (const auto& [guid, node] : nodes_) {
    for (const PortNumber port : node.ports.ids()) {
      const auto peer = node.ports[port].peer;
      if (peer) fabric.connect({id_of.at(guid), port}, {id_of.at(peer->node), peer->port});
    }
  }
  return fabric;
}

Part Inventory::part_at(Place place) const {
  const auto end_at = [&](Place end) {
    const Known& node = nodes_.at(end.node);
    return Part::End{end, node.name, node.is_switch()};
  };
  const auto peer = nodes_.at(place.node).ports[place.port].peer;
  return {end_at(place), peer ? std::optional(end_at(*peer)) : std::nullopt};
}

void Inventory::plug(Place a, Place b) {
  unplug(a);
  unplug(b);
  socket(a).peer = b;
  socket(b).peer = a;
}

void Inventory::unplug(Place end) {
  const auto peer = socket(end).peer;
  if (!peer) return;
  socket(*peer) = socket(end) = {};
  unplugged_ = true;
}

void Inventory::drop_unattached() {
  if (!unplugged_) return;
  std::vector<Guid> waiting;
  for (const auto& [guid, node] : nodes_) {
    if (is_there(node)) waiting.push_back(guid);
  }
  std::unordered_set<Guid> attached(waiting.begin(), waiting.end());
  while (!waiting.empty()) {
    const Known& node = nodes_.at(waiting.back());
    waiting.pop_back();
    for (const Socket& end : node.ports) {
      if (end.peer && attached.insert(end.peer->node).second) waiting.push_back(end.peer->node);
    }
  }
  std::erase_if(nodes_, [&](const auto& entry) { return !attached.contains(entry.first); });
  unplugged_ = false;
}

}  // namespace osmlash
