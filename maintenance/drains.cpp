#include "maintenance/drains.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>

#include "fabric/avoid.h"
#include "fabric/components.h"
#include "fabric/io/places.h"

namespace osmlash {
namespace {

bool is_whole_node(PortRef at) { return at.port == PortNumber{0}; }

// The cabled ports of a switch, or the one port.
std::vector<PortRef> ports_at(const Fabric& fabric, PortRef at) {
  std::vector<PortRef> ports;
  for (const PortNumber port : fabric.nodes[at.node].ports.ids()) {
    if ((is_whole_node(at) || port == at.port) && fabric.port({at.node, port}).peer) {
      ports.push_back({at.node, port});
    }
  }
  return ports;
}

// Why it cannot be drained whatever else is; empty if it can.
std::string obstacle_at(const Fabric& fabric, PortRef at, Guid manager_port) {
  const Node& node = fabric.nodes[at.node];
  if (!node.is_switch()) return fmt::format("it would cut off \"{}\", which is a host", node.name);
  if (is_whole_node(at) && fabric.port(at).guid == manager_port) {
    return "the subnet manager runs on it";
  }
  std::vector<std::string_view> hosts;
  for (const PortRef end : ports_at(fabric, at)) {
    const Node& peer = fabric.nodes[fabric.port(end).peer.value_or(end).node];
    if (peer.is_switch() || (is_whole_node(at) && !peer.is_host())) continue;
    hosts.emplace_back(peer.name);
  }
  if (hosts.empty()) return "";
  return fmt::format("it would cut off host \"{}\"{}", hosts.front(),
                     hosts.size() > 1 ? fmt::format(" and {} more", hosts.size() - 1) : "");
}

// Tells whether the other switches hold together without some switches and cables.
class CutFinder {
 public:
  explicit CutFinder(const Fabric& fabric) : fabric_(fabric), whole_(fabric.nodes.size()) {
    for (const NodeId id : fabric.nodes.ids()) {
      if (!fabric.nodes[id].is_switch()) continue;
      switches_.push_back(id);
      for (const PortRef end : ports_at(fabric, {id, {}})) {
        const PortRef peer = fabric.port(end).peer.value_or(end);
        if (peer < end || !fabric.nodes[peer.node].is_switch()) continue;
        cables_.emplace_back(end, peer);
        whole_.join(id, peer.node);
      }
    }
  }

  // Empty if they do.
  std::string obstacle(const std::set<PortRef>& removed) {
    IdVector<NodeId, char> is_gone(fabric_.nodes.size());
    IdVector<NodeId, char> loses_cable(fabric_.nodes.size());
    for (const PortRef at : removed) (is_whole_node(at) ? is_gone : loses_cable)[at.node] = 1;
    const auto is_out = [&](PortRef end) {
      return is_gone[end.node] != 0 || (loses_cable[end.node] != 0 && removed.contains(end));
    };
    Components<NodeId> rest(fabric_.nodes.size());
    for (const auto& [near, far] : cables_) {
      if (!is_out(near) && !is_out(far)) rest.join(near.node, far.node);
    }
    std::vector<NodeId> left = switches_;
    std::erase_if(left, [&](NodeId id) { return is_gone[id] != 0; });
    if (left.empty()) return "";
    IdVector<NodeId, std::size_t> size(fabric_.nodes.size());
    for (const NodeId id : left) ++size[rest.leader(id)];
    const NodeId core = std::ranges::max(left, {}, [&](NodeId id) { return size[id]; });
    std::erase_if(left,
                  [&](NodeId id) { return rest.joined(id, core) || !whole_.joined(id, core); });
    if (left.empty()) return "";
    return fmt::format("it would cut off switch \"{}\"{}", fabric_.nodes[left.front()].name,
                       left.size() > 1 ? fmt::format(" and {} more", left.size() - 1) : "");
  }

 private:
  const Fabric& fabric_;
  Components<NodeId> whole_;
  std::vector<NodeId> switches_;
  std::vector<std::pair<PortRef, PortRef>> cables_;
};

Drain judge_alone(const Fabric& fabric, const Inventory& inventory, const DrainedPlaces& places,
                  const DrainEntry& entry, Guid manager_port) {
  Drain drain{entry, DrainState::Unknown, {}, {}, {}, {}};
  try {
    const auto place = places.find(entry.text);
    drain.known = place != places.end() ? place->second : find_known(fabric, inventory, entry.text);
  } catch (const std::invalid_argument& problem) {
    drain.reason = problem.what();
    return drain;
  }
  drain.part = part_at(inventory.known(), drain.known);
  if (const auto at = inventory.in_sight(drain.known)) {
    drain.at = *at;
    drain.reason = obstacle_at(fabric, *at, manager_port);
    drain.state = drain.reason.empty() ? DrainState::InForce : DrainState::Refused;
  } else {
    drain.state = DrainState::Unplugged;
  }
  return drain;
}

void refuse_cuts(const Fabric& fabric, std::vector<Drain*> candidates) {
  CutFinder finder(fabric);
  std::set<PortRef> removed;
  for (const Drain* drain : candidates) removed.insert(drain->at);
  if (finder.obstacle(removed).empty()) return;
  removed.clear();
  // Twice, since a switch that one entry would cut off may be drained by a later one.
  for (int pass = 0; pass < 2; ++pass) {
    std::erase_if(candidates, [&](Drain* drain) {
      const bool is_new = removed.insert(drain->at).second;
      drain->reason = is_new ? finder.obstacle(removed) : "";
      if (!drain->reason.empty()) removed.erase(drain->at);
      return drain->reason.empty();
    });
  }
  for (Drain* drain : candidates) drain->state = DrainState::Refused;
}

}  // namespace

std::string_view name_of(DrainState state) {
  constexpr std::array names{"drained", "unplugged", "refused", "unknown"};
  return names.at(static_cast<unsigned>(state));
}

PortRef find_known(const Fabric& seen, const Inventory& inventory, std::string_view text) {
  try {
    return inventory.known_as(find_place(seen, text));
  } catch (const std::invalid_argument&) {
    const PortRef at = find_place(inventory.known(), text);
    if (inventory.known().nodes[at.node].ports.empty()) throw;
    return at;
  }
}

std::vector<Drain> judge_drains(const Fabric& fabric, const Inventory& inventory,
                                const DrainedPlaces& places, std::span<const DrainEntry> entries,
                                Guid manager_port) {
  std::vector<Drain> drains;
  for (const DrainEntry& entry : entries) {
    drains.push_back(judge_alone(fabric, inventory, places, entry, manager_port));
  }
  std::vector<Drain*> candidates;
  for (Drain& drain : drains) {
    if (drain.state == DrainState::InForce) candidates.push_back(&drain);
  }
  if (!candidates.empty()) refuse_cuts(fabric, std::move(candidates));
  return drains;
}

std::vector<PortRef> cables_to_avoid(const Fabric& fabric, std::span<const Drain> drains,
                                     std::span<const PortRef> suspects) {
  std::vector<PortRef> drained;
  std::vector<PortRef> worst;  // so that a drained switch keeps a cable that nothing is wrong with
  std::set<NodeId> switches;
  for (const Drain& drain : drains) {
    if (drain.state != DrainState::InForce) continue;
    std::ranges::copy(ports_at(fabric, drain.at), std::back_inserter(drained));
    if (is_whole_node(drain.at)) {
      switches.insert(drain.at.node);
    } else {
      worst.push_back(drain.at);
    }
  }
  if (drained.empty() && suspects.empty()) return {};
  std::ranges::copy_if(suspects, std::back_inserter(worst), [&](PortRef end) {
    return switches.contains(end.node) ||
           switches.contains(fabric.port(end).peer.value_or(end).node);
  });

  Fabric rest = fabric;
  std::vector<PortRef> avoided;
  for (const auto tier : std::array<std::span<const PortRef>, 3>{worst, drained, suspects}) {
    if (tier.empty()) continue;
    for (const PortRef end : avoidable_cables(rest, tier)) {
      rest.disconnect(end);
      avoided.push_back(end);
    }
  }
  return avoided;
}

}  // namespace osmlash
