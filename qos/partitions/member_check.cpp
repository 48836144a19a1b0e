#include "qos/partitions/member_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"

namespace osmlash::qos {
namespace {

void check_presence(const NamedPort& named, const Inventory& inventory, Findings& findings) {
  if (inventory.ports.contains(named.guid)) return;
  const auto node = inventory.nodes.find(named.guid);
  if (node == inventory.nodes.end()) {
    return findings.warn("absent-member", named.where,
                         fmt::format("{:#018x} is not in the fabric: it is mistyped, or its host "
                                     "is down or gone",
                                     raw(named.guid)));
  }
  std::vector<std::uint64_t> ports;
  for (const Guid port : node->second.ports) ports.push_back(raw(port));
  findings.warn(
      "node-guid", named.where,
      fmt::format("{:#018x} is the node GUID of \"{}\", and OpenSM matches only port "
                  "GUIDs; write {:#018x}",
                  raw(named.guid), printable(node->second.name), fmt::join(ports, " or ")));
}

bool takes_every(const Member& member, NodeKind kind) {
  return member.ports == Ports::All ||
         member.ports == (kind == NodeKind::Router ? Ports::Routers : Ports::Cas);
}

// The one port that the member names, or else no GUID.
Guid port_named_by(const Member& member, const Subnet& subnet) {
  return member.ports == Ports::Self ? subnet.sm_port : member.guid;
}

// How many partitions each port of one kind is in.
class PartitionCounts {
 public:
  PartitionCounts(const Partitions& partitions, const Subnet& subnet, NodeKind kind) {
    for (const auto& [pkey, partition] : partitions) {
      if (std::ranges::any_of(partition.members,
                              [&](const Member& member) { return takes_every(member, kind); })) {
        ++shared_;
        continue;
      }
      std::set<Guid> named;
      for (const Member& member : partition.members) named.insert(port_named_by(member, subnet));
      named.erase(Guid{});
      for (const Guid guid : named) ++own_[guid];
    }
  }

  std::size_t of(Guid guid) const {
    const auto found = own_.find(guid);
    return shared_ + (found != own_.end() ? found->second : 0);
  }
  // For want of a fabric: any adapter, and those that the file names.
  std::vector<HostPort> imagined_ports() const {
    std::vector<HostPort> ports(1);
    for (const auto& [guid, count] : own_) ports.emplace_back().guid = guid;
    return ports;
  }

 private:
  std::size_t shared_ = 0;
  std::map<Guid, std::size_t> own_;
};

// The definition that gives the port one partition too many.
std::string_view overflow_place(const std::vector<Definition>& definitions, const Subnet& subnet,
                                const HostPort& port, std::size_t room) {
  std::set<PKey> pkeys{default_pkey};
  for (const Definition& definition : definitions) {
    const bool is_member = std::ranges::any_of(definition.members, [&](const Member& member) {
      return takes_every(member, port.kind) ||
             (port.guid != Guid{} && port_named_by(member, subnet) == port.guid);
    });
    if (is_member) pkeys.insert(definition.pkey);
    if (pkeys.size() > room) return definition.where;
  }
  return definitions.back().where;
}

std::string port_in_words(const HostPort& port) {
  if (port.guid == Guid{}) return "every adapter's port";
  const std::string guid = fmt::format("port {:#018x}", raw(port.guid));
  return port.node_name.empty() ? guid
                                : fmt::format("{} of \"{}\"", guid, printable(port.node_name));
}

void check_table_sizes(const std::vector<Definition>& definitions, const Partitions& partitions,
                       const Subnet& subnet, Findings& findings) {
  const PartitionCounts adapters(partitions, subnet, NodeKind::Ca);
  const PartitionCounts routers(partitions, subnet, NodeKind::Router);
  const auto count_of = [&](const HostPort& port) {
    return (port.kind == NodeKind::Router ? routers : adapters).of(port.guid);
  };
  const auto room_of = [&](const HostPort& port) {
    return port.pkeys != 0 ? port.pkeys : subnet.usual_pkeys;
  };
  std::vector<HostPort> full = subnet.ports.empty() ? adapters.imagined_ports() : subnet.ports;
  std::erase_if(full, [&](const HostPort& port) { return count_of(port) <= room_of(port); });
  if (full.empty() || definitions.empty()) return;
  const HostPort& port = full.front();
  findings.warn(
      "pkey-table", overflow_place(definitions, subnet, port, room_of(port)),
      fmt::format("{} is in {} partitions, but its P_Key table {} {}{}; OpenSM leaves the rest out "
                  "and logs errors, so list only the ports that need each partition",
                  port_in_words(port), count_of(port),
                  port.pkeys != 0 ? "holds" : "is taken to hold", room_of(port),
                  port.guid == Guid{} || full.size() == 1
                      ? ""
                      : fmt::format(", and {} ports in all have too many", full.size())));
}

}  // namespace

void check_members(const std::vector<Definition>& definitions, const Partitions& partitions,
                   const Subnet& subnet, Findings& findings) {
  check_table_sizes(definitions, partitions, subnet, findings);
  if (!subnet.inventory) return;
  for (const Definition& definition : definitions) {
    for (const NamedPort& named : definition.named_ports) {
      check_presence(named, *subnet.inventory, findings);
    }
  }
}

}  // namespace osmlash::qos
