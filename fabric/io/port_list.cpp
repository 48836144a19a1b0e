#include "fabric/io/port_list.h"

#include <fmt/core.h>

#include <array>
#include <map>
#include <set>
#include <unordered_map>

#include "base/limits.h"
#include "fabric/io/fabric_draft.h"

namespace osmlash {
namespace {

class NodeGuids {
 public:
  explicit NodeGuids(const std::vector<PortLine>& lines) {
    std::map<std::pair<std::string_view, std::uint64_t>, const ListedPort*> lowest;
    const auto adapter_of = [](const ListedPort& port) {
      return std::pair(port.name, raw(port.guid) - raw(port.number));
    };
    for (const PortLine& line : lines) {
      if (line.near.kind == NodeKind::Switch || line.near.node_guid) continue;
      const ListedPort*& first = lowest.emplace(adapter_of(line.near), &line.near).first->second;
      if (line.near.number < first->number) first = &line.near;
    }
    for (const PortLine& line : lines) {
      if (line.near.kind == NodeKind::Switch || line.near.node_guid) continue;
      by_port_.emplace(line.near.guid, lowest.at(adapter_of(line.near))->guid);
    }
  }

  Guid of(const ListedPort& port) const {
    const auto found = by_port_.find(port.guid);
    return port.node_guid.value_or(found != by_port_.end() ? found->second : port.guid);
  }
  std::string id_of(const ListedPort& port) const { return fmt::format("{:#018x}", raw(of(port))); }

 private:
  std::unordered_map<Guid, Guid> by_port_;
};

}  // namespace

void PortList::add(const PortLine& line) {
  if (lines.size() == limits::max_fabric_ports) {
    throw line.place.error(fmt::format("the limit is {} ports", limits::max_fabric_ports));
  }
  lines.push_back(line);
}

void PortList::add_missing_ends() {
  const auto key = [](const ListedPort& port) {
    return std::pair(port.node_guid.value_or(port.guid), port.number);
  };
  std::set<std::pair<Guid, PortNumber>> listed;
  for (const PortLine& line : lines) listed.insert(key(line.near));

  std::array<bool, 2> some_twice{};  // by whether they join two switches
  std::array<std::vector<PortLine>, 2> mirrored;
  for (const PortLine& line : lines) {
    if (!line.far) continue;
    const bool joins_switches =
        line.near.kind == NodeKind::Switch && line.far->kind == NodeKind::Switch;
    if (listed.contains(key(*line.far))) {
      some_twice.at(joins_switches) = true;
      continue;
    }
    PortLine& mirror = mirrored.at(joins_switches).emplace_back(line);
    mirror.near = *line.far;
    mirror.far = line.near;
  }
  for (std::size_t kind = 0; kind < mirrored.size(); ++kind) {
    if (some_twice.at(kind)) continue;
    for (const PortLine& line : mirrored.at(kind)) add(line);
  }
}

Fabric PortList::fabric() const {
  if (lines.empty()) return {};
  const NodeGuids guids(lines);
  Lines place = lines.front().place;
  FabricDraft draft(place);
  for (const PortLine& line : lines) {
    place = line.place;
    const ListedPort& near = line.near;
    const std::string id = guids.id_of(near);
    auto node = draft.find(id);
    if (!node) node = draft.add_node(id, near.kind, guids.of(near), near.name, near.highest_port);
    draft.node(*node).device_id = near.device_id;
    const PortRef at{*node, near.number};
    draft.set_address(at, near.guid, near.lid);
    if (!line.far) continue;
    draft.add_cable_end({at, guids.id_of(*line.far), line.far->number, line.width, line.speed, {}});
  }
  return draft.finish();
}

}  // namespace osmlash
